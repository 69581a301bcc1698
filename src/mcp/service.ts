// The waist of the broker. serve/ turns clients of either era into callers of a Service, and
// upstream/ turns servers of either era into one, so that no code deals with a pair of eras.

import { type JsonObject, objectOr } from '../base/json.ts';
import { RawJson } from '../base/raw-json.ts';
import { CODE, type Notification, RpcError } from './wire.ts';

/** One MCP server as one run sees it. */
export interface Service {
  readonly serverInfo: Description['serverInfo'];
  describe(): Promise<Description>;
  /**
   * Params and results carry nothing that belongs to one era, and their payloads are `RawJson`
   * (see envelope.ts). Failures are `RpcError`s.
   */
  request(method: string, params: JsonObject, caller: Caller): Promise<JsonObject>;
  /** Asks for `notifications/resources/updated`, until the returned function is called. */
  subscribe(uri: string): Promise<() => void>;
  /** Hears, until the run ends, the notifications that belong to no request. */
  watch(listener: (notification: Notification) => void): void;
}

export interface Description {
  serverInfo: { name: string; version: string };
  capabilities: JsonObject;
  instructions?: string;
}

/**
 * The requests that reach a service, with the capability that each belongs to. No others are
 * passed on, since one that we do not know could run a tool unrecorded.
 */
const METHODS = new Map([
  ['tools/list', 'tools'],
  ['tools/call', 'tools'],
  ['prompts/list', 'prompts'],
  ['prompts/get', 'prompts'],
  ['resources/list', 'resources'],
  ['resources/templates/list', 'resources'],
  ['resources/read', 'resources'],
  ['resources/subscribe', 'resources'],
  ['resources/unsubscribe', 'resources'],
  ['completion/complete', 'completions'],
]);

export function isPassedOn(method: unknown): boolean {
  return typeof method === 'string' && METHODS.has(method);
}

export function offers({ capabilities }: Description, method: string): boolean {
  const capability = METHODS.get(method);
  return capability !== undefined && capabilities[capability] !== undefined;
}

/** Whoever waits for a request's result. */
export interface Caller {
  signal: AbortSignal;
  /** Aborts that signal. */
  cancel(reason: string): void;
  capabilities: Readonly<JsonObject>;
  logLevel: string | undefined;
  /** Progress and log messages. */
  notify(notification: Notification): void;
  /** Elicitation, sampling or roots. Each answer comes under the key of its question. */
  ask(questions: Questions): Promise<Readonly<JsonObject>>;
}

export type Questions = Record<string, Notification>;

/** How long a caller may take to answer, which may mean a person filling in a form. */
export const ANSWER_TIMEOUT_MS = 600_000;

export function toolNameOf(params: JsonObject): string {
  if (typeof params.name === 'string') return params.name;
  throw new RpcError(CODE.invalidParams, 'tools/call needs the name of a tool.');
}

/**
 * Reports a wait for approval as progress, on which many clients restart their time-outs. Progress
 * must rise, and the tool's own may start at 0, so these values climb towards that from below.
 */
export function waitReporter(params: JsonObject, caller: Caller) {
  const { progressToken } = objectOr(params._meta);
  if (progressToken === undefined) return undefined;
  return (count: number) =>
    caller.notify({
      method: 'notifications/progress',
      params: { progressToken, progress: -1 / count, message: 'Waiting for approval' },
    });
}

export function argumentsOf(params: JsonObject): RawJson {
  return RawJson.of(params.arguments === undefined ? {} : params.arguments);
}

export function checkArguments({ text }: RawJson): void {
  if (text.startsWith('{')) return;
  throw new RpcError(CODE.invalidParams, 'The arguments of a tool must be an object.');
}

export function unknownTool(server: string, tool: string): RpcError {
  return new RpcError(CODE.invalidParams, `The MCP server "${server}" has no tool "${tool}".`);
}
