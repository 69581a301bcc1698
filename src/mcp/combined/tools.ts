import type { JsonObject } from '../../base/json.ts';
import type { Grant } from '../../core/tools/grants.ts';
import { isTooMany } from '../../core/tools/on-demand.ts';
import { BUILT_IN_SERVER } from '../../protocol/mcp-servers.ts';
import { type Caller, toolNameOf } from '../service.ts';
import { combinedName, LONGEST_COMBINED_NAME } from '../upstream/catalogue/tools.ts';
import { CODE, RpcError } from '../wire.ts';
import type { Listed, Members } from './members.ts';
import { ON_DEMAND_TOOLS, OnDemand } from './on-demand.ts';

/** The tools of all servers, whole or on demand. A call by a tool's own name works either way. */
export class CombinedTools {
  /** What was last listed, until some server says that it has changed. */
  #offer: Promise<{ tools: Listed[]; onDemand?: OnDemand }> | undefined;

  constructor(
    private readonly grant: Grant,
    private readonly members: Members,
  ) {}

  forget(): void {
    this.#offer = undefined;
  }

  async isOnDemand(caller: Caller): Promise<boolean> {
    return (await this.#current(caller)).onDemand !== undefined;
  }

  async list(caller: Caller): Promise<Readonly<JsonObject>[]> {
    this.forget();
    const { tools, onDemand } = await this.#current(caller);
    const own = (await this.#ownTools(caller)).map(({ item }) => item);
    return [...own, ...(onDemand?.definitions ?? tools.map(({ item }) => item))];
  }

  async call(params: JsonObject, caller: Caller): Promise<JsonObject> {
    const name = toolNameOf(params);
    const onDemand = ON_DEMAND_TOOLS.includes(name) && (await this.#current(caller)).onDemand;
    if (!onDemand) return this.#callNamed(name, params, caller);
    return onDemand.call(name, params, (real, args) =>
      this.#callNamed(real, { ...params, arguments: args }, caller),
    );
  }

  async #callNamed(name: string, params: JsonObject, caller: Caller): Promise<JsonObject> {
    const { server, tool } = await this.#resolve(name, caller);
    return this.members.get(server).request('tools/call', { ...params, name: tool }, caller);
  }

  /** A tool that is not listed still goes to its server, which refuses it on the record. */
  async #resolve(name: string, caller: Caller): Promise<{ server: string; tool: unknown }> {
    if ((await this.#ownTools(caller)).some(({ item }) => item.name === name)) {
      return { server: BUILT_IN_SERVER, tool: name };
    }
    const servers = this.members.claiming(name);
    const [server] = servers;
    if (!server) throw new RpcError(CODE.invalidParams, `There is no tool "${name}".`);

    // A name that was cut to fit ends in a hash, and so cannot be read back without the list.
    const mayBeShortened = name.length > LONGEST_COMBINED_NAME - 10;
    const isInDoubt = servers.length > 1 || mayBeShortened;
    const listed = isInDoubt ? await this.members.list('tools/list', caller, servers) : [];
    const found = listed.find((one) => nameOf(one) === name);
    return found
      ? { server: found.server, tool: found.item.name }
      : { server, tool: name.slice(server.length + 1) };
  }

  /** A thread that is opened in a terminal has no other way to the gateway's own tools. */
  async #ownTools(caller: Caller): Promise<Listed[]> {
    const hasThem = this.grant.client?.isApart === false;
    return hasThem ? this.members.list('tools/list', caller, [BUILT_IN_SERVER]) : [];
  }

  #current(caller: Caller) {
    this.#offer ??= this.members.list('tools/list', caller).then(
      (listed) => {
        const tools = listed.map((one) => ({ ...one, item: { ...one.item, name: nameOf(one) } }));
        const { toolLoading } = this.grant;
        const isOnDemand =
          toolLoading === 'auto'
            ? isTooMany(tools.map(({ item }) => item))
            : toolLoading === 'on_demand';
        return { tools, onDemand: isOnDemand ? new OnDemand(tools, this.members) : undefined };
      },
      (error) => {
        this.forget();
        throw error;
      },
    );
    return this.#offer;
  }
}

function nameOf({ server, item }: Listed): string {
  return combinedName(server, String(item.name));
}
