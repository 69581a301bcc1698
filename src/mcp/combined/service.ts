// All of a grant's servers as one. Tools and prompts get their server's name in front, and resources
// keep their addresses. It only finds the way: each request is then made of the server's own
// service, where the rules, the approvals and the audit see it under its real name.

import { type JsonObject, objectOr } from '../../base/json.ts';
import { nearestValue } from '../../base/raw-json.ts';
import type { LiveConfig } from '../../config/live.ts';
import type { Grant } from '../../core/tools/grants.ts';
import { BUILT_IN_SERVER } from '../../protocol/mcp-servers.ts';
import type { Caller, Description, Service } from '../service.ts';
import { isListMethod, LISTS } from '../upstream/catalogue/catalogue.ts';
import { CODE, type Notification, RpcError } from '../wire.ts';
import { Members } from './members.ts';
import { CombinedTools } from './tools.ts';

const listChanged = true;
const CAPABILITIES = {
  tools: { listChanged },
  prompts: { listChanged },
  resources: { listChanged, subscribe: true },
  completions: {},
  logging: {},
};
const TOOLS_CHANGED = 'notifications/tools/list_changed';

/** For the lists that only serve to find the way, which ask nothing of the client. */
const NOBODY: Caller = {
  signal: new AbortController().signal,
  cancel() {},
  capabilities: {},
  logLevel: undefined,
  notify() {},
  ask: async () => ({}),
};

export class CombinedService implements Service {
  readonly serverInfo: Description['serverInfo'];
  readonly #members: Members;
  readonly #tools: CombinedTools;
  #listener: ((notification: Notification) => void) | undefined;

  constructor(
    grant: Grant,
    serviceFor: (server: string) => Service,
    { config, version }: { config: LiveConfig; version: string },
  ) {
    this.serverInfo = { name: BUILT_IN_SERVER, version };
    this.#members = new Members(grant, serviceFor, (notification) => this.#pass(notification));
    this.#tools = new CombinedTools(grant, this.#members);
    // Servers and rules may have changed.
    const stop = config.onChange(() => this.#tools.forget());
    grant.signal.addEventListener('abort', stop);
  }

  async describe(): Promise<Description> {
    // On demand, a server's instructions come with its tools.
    const isWhole = !(await this.#tools.isOnDemand(NOBODY));
    const instructions = (isWhole && (await this.#members.instructions())) || undefined;
    return { serverInfo: this.serverInfo, capabilities: CAPABILITIES, instructions };
  }

  async request(method: string, params: JsonObject, caller: Caller): Promise<JsonObject> {
    if (method === 'tools/call') return this.#tools.call(params, caller);
    if (method === 'tools/list') return { tools: await this.#tools.list(caller) };
    if (isListMethod(method)) {
      const items = (await this.#members.list(method, caller)).map(({ server, item }) =>
        method === 'prompts/list' ? { ...item, name: `${server}_${item.name}` } : item,
      );
      return { [LISTS[method].key]: items };
    }

    const isCompletion = method === 'completion/complete';
    const { ref } = params;
    const subject = isCompletion ? objectOr(nearestValue(ref)) : params;
    const isPrompt = method === 'prompts/get' || subject.type === 'ref/prompt';
    if (!isPrompt) {
      return (await this.#ownerOf(String(subject.uri))).request(method, params, caller);
    }

    const { service, name } = await this.#promptNamed(String(subject.name));
    const renamed = isCompletion ? { ref: { ...subject, name } } : { name };
    return service.request(method, { ...params, ...renamed }, caller);
  }

  async subscribe(uri: string): Promise<() => void> {
    return (await this.#ownerOf(uri)).subscribe(uri);
  }

  watch(listener: (notification: Notification) => void): void {
    this.#listener = listener;
  }

  #pass(notification: Notification): void {
    if (notification.method === TOOLS_CHANGED) this.#tools.forget();
    this.#listener?.(notification);
  }

  async #promptNamed(combined: string) {
    const listed = await this.#members.list(
      'prompts/list',
      NOBODY,
      this.#members.claiming(combined),
    );
    const found = listed.find(({ server, item }) => `${server}_${item.name}` === combined);
    if (found) return { service: this.#members.get(found.server), name: found.item.name };
    throw new RpcError(CODE.invalidParams, `There is no prompt "${combined}".`);
  }

  /** The server that lists it, or else a template for it, or else anything of its scheme. */
  async #ownerOf(uri: string): Promise<Service> {
    const [resources, templates] = await Promise.all([
      this.#members.list('resources/list', NOBODY),
      this.#members.list('resources/templates/list', NOBODY),
    ]);
    const startsAs = (other: unknown, end: RegExp) =>
      uri.startsWith(String(other).replace(end, ''));
    const owner =
      resources.find(({ item }) => item.uri === uri) ??
      templates.find(({ item }) => startsAs(item.uriTemplate, /\{.*/s)) ??
      resources.find(({ item }) => startsAs(item.uri, /(?<=:).*/s));
    if (owner) return this.#members.get(owner.server);
    throw new RpcError(CODE.invalidParams, `No server lists the resource ${uri}.`, { uri });
  }
}
