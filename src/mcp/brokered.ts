import type { JsonObject } from '../base/json.ts';
import type { Journal } from '../core/journal/journal.ts';
import type { Grant } from '../core/tools/grants.ts';
import type { Pins } from '../core/tools/pins.ts';
import type { ToolCalls } from '../core/tools/tool-calls.ts';
import { toolFailure } from '../core/tools/tool-results.ts';
import { withPerson } from './asking.ts';
import {
  argumentsOf,
  type Caller,
  checkArguments,
  type Description,
  type Service,
  toolNameOf,
  unknownTool,
  waitReporter,
} from './service.ts';
import { type Catalogue, isListMethod, LISTS } from './upstream/catalogue/catalogue.ts';
import { mayGiveWay } from './upstream/catalogue/clashes.ts';
import { originalArguments, type Tool } from './upstream/catalogue/tools.ts';
import { Failure, LoginRequired } from './upstream/failure.ts';
import type { UpstreamPool } from './upstream/pool.ts';
import { StartFailure } from './upstream/slot.ts';
import type { Upstream } from './upstream/upstream.ts';
import { CODE, type Notification, RpcError } from './wire.ts';

const VERDICTS = {
  not_run: 'The call did not run.',
  ran: 'The call ran, but its result is lost.',
  unknown: 'The outcome of the call is unknown: check before you repeat it.',
};

const STILL_STARTING = 'is still starting, so this run begins without its tools';

/** For a server that has yet to say what it has. Clients hear of the change when it does. */
const listChanged = { listChanged: true };
const ALL_LISTS = { tools: listChanged, prompts: listChanged, resources: listChanged };

interface BrokerOptions {
  toolCalls: ToolCalls;
  journal: Journal;
  pins: Pins;
  upstreams: UpstreamPool;
}

/** An upstream as one run sees it. */
export class BrokeredService implements Service {
  serverInfo: Description['serverInfo'];
  readonly #told = new Set<string>();
  #vetted: Catalogue | undefined;

  constructor(
    private readonly grant: Grant,
    private readonly upstream: Upstream,
    private readonly options: BrokerOptions,
  ) {
    this.serverInfo = { name: upstream.name, version: 'unknown' };
  }

  async describe(): Promise<Description> {
    const description = (await this.#catalogue())?.offer.description;
    this.serverInfo = description?.serverInfo ?? this.serverInfo;
    return description ?? { serverInfo: this.serverInfo, capabilities: ALL_LISTS };
  }

  request(method: string, params: JsonObject, caller: Caller): Promise<JsonObject> {
    const serve = (asked: Caller) => this.#serve(method, params, asked);
    return withPerson(caller, this.grant, this.upstream.name, serve);
  }

  async #serve(method: string, params: JsonObject, caller: Caller): Promise<JsonObject> {
    const { grant, upstream } = this;
    if (method === 'tools/call') return this.#callTool(params, caller);

    if (isListMethod(method) && !params.cursor) {
      await upstream.catalogues.refresh(grant, method);
      const catalogue = await this.#catalogue();
      if (!catalogue) return { [LISTS[method].key]: [] };
      return method === 'tools/list' ? this.#visibleTools(catalogue) : catalogue.result(method);
    }
    if (method === 'tools/list') {
      throw new RpcError(CODE.invalidParams, 'All the tools are on the first page.');
    }
    const context = { caller, signal: caller.signal };
    return upstream.request(grant, method, params, context).catch(this.#fail);
  }

  subscribe(uri: string): Promise<() => void> {
    return this.upstream.subscribe(this.grant, uri).catch(this.#fail);
  }

  watch(listener: (notification: Notification) => void): void {
    const { grant, upstream, options } = this;
    grant.signal.addEventListener('abort', upstream.audience.watch(grant, listener));
    // Another server's new tool may take a name that one of ours has.
    for (const rival of grant.servers.filter((other) => mayGiveWay(upstream.name, other))) {
      const stop = options.upstreams.get(rival).audience.watch(grant, ({ method }) => {
        if (method === 'notifications/tools/list_changed') listener({ method });
      });
      grant.signal.addEventListener('abort', stop);
    }
  }

  /** Undefined if the server is slow or broken. The run goes on, and its thread is told. */
  async #catalogue(): Promise<Catalogue | undefined> {
    const { catalogues, connections } = this.upstream;
    try {
      const catalogue = await catalogues.soon(this.grant);
      const failure = connections.failureFor(this.grant);
      if (failure || !catalogue) this.#tell(failure ?? new Failure(STILL_STARTING));
      return catalogue;
    } catch (error) {
      this.#tell(Failure.from(error));
      return undefined;
    }
  }

  async #visibleTools(catalogue: Catalogue): Promise<JsonObject> {
    const { grant, upstream, options } = this;
    this.#tellOfChanges(catalogue);
    const held = await upstream.vetting.held(catalogue);
    const visible = catalogue.tools.all.filter(
      (it) => !held.has(it.name) && options.toolCalls.isVisible(grant, upstream.nameOf(it)),
    );
    const nameOf = await options.upstreams.namer(grant, upstream.name);
    return { tools: visible.map((tool) => ({ ...tool.definition, name: nameOf(tool) })) };
  }

  async #callTool(params: JsonObject, caller: Caller): Promise<JsonObject> {
    const { grant, upstream } = this;
    const name = toolNameOf(params);
    const catalogue = upstream.catalogues.known(grant);
    this.serverInfo = catalogue?.offer.description.serverInfo ?? this.serverInfo;
    // Policy and audit need the tool's own name. A failure to find it is the call's failure.
    const tool = catalogue?.tools.find(name) ?? (await this.#lookUp(name));
    const written = argumentsOf(params);
    const args = tool instanceof Error ? written : originalArguments(tool, written);
    const names =
      tool instanceof Error ? { server: upstream.name, tool: name } : upstream.nameOf(tool);
    // So that nobody is asked to approve it. If this fails, so does the check before the call.
    const held = catalogue && (await upstream.vetting.held(catalogue).catch(() => undefined));
    const call = {
      name: { ...names, isHeld: held?.has(names.tool) },
      arguments: args,
      caller,
      onStillWaiting: waitReporter(params, caller),
    };

    return this.options.toolCalls.perform(grant, call, async (): Promise<JsonObject> => {
      try {
        checkArguments(args);
        if (tool instanceof Error) throw tool;
        return await upstream.callTool(
          grant,
          tool,
          { ...params, arguments: params.arguments && args },
          { caller, signal: caller.signal },
        );
      } catch (error) {
        if (!(error instanceof Failure)) throw error;
        if (error instanceof StartFailure || error instanceof LoginRequired) this.#tell(error);
        return toolFailure(`${upstream.explain(error)}\n${VERDICTS[error.request]}`);
      } finally {
        this.#tellOfChanges(upstream.connections.ready(grant)?.catalogue);
      }
    });
  }

  async #lookUp(name: string): Promise<Tool | Error> {
    const { catalogues, name: server } = this.upstream;
    try {
      return (await catalogues.lookUp(this.grant, name)) ?? unknownTool(server, name);
    } catch (error) {
      const failure = Failure.from(error);
      return failure.request === 'not_run' ? failure : new Failure(failure.message);
    }
  }

  readonly #fail = (error: unknown): never => {
    throw error instanceof Failure
      ? new RpcError(CODE.internal, this.upstream.explain(error))
      : error;
  };

  #tellOfChanges(catalogue: Catalogue | undefined): void {
    if (!catalogue || catalogue === this.#vetted) return;
    this.#vetted = catalogue;
    const { grant, upstream, options } = this;
    upstream.vetting
      .changed(catalogue)
      .then((tools) =>
        tools.size > 0 ? options.pins.tell(grant, upstream.name, [...tools]) : undefined,
      )
      // The change stays untold, for the next run to meet.
      .catch(() => {});
  }

  /** Once a run for each thing, however often the agent runs into it. */
  #tell(failure: Failure): void {
    if (this.#told.has(failure.message) || this.grant.signal.aborted) return;
    this.#told.add(failure.message);
    const message = this.upstream.explain(failure);
    this.grant.client?.tell(message);
    this.options.journal.notice(this.grant, 'mcp_server_unavailable', message);
  }
}
