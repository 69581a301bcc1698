// An agent's CLI has no screen, so the gateway itself puts a server's questions to a person.
import type { JsonObject } from '../base/json.ts';
import { nearestValue } from '../base/raw-json.ts';
import { elicit } from '../core/tools/approvals/elicitation.ts';
import type { Grant } from '../core/tools/grants.ts';
import { newId } from '../protocol/ids.ts';
import type { Caller, Questions } from './service.ts';
import { CODE, RpcError } from './wire.ts';

const ELICITATION = { form: {}, url: {} };

/** Serves a request as if its caller could ask a person. Sampling and roots remain the CLI's. */
export function withPerson(
  caller: Caller,
  { askPerson }: Grant,
  server: string,
  serve: (caller: Caller) => Promise<JsonObject>,
): Promise<JsonObject> {
  if (!askPerson) return serve(caller);

  // A server may tire of waiting and end the request, which leaves its question pointless.
  let served: AbortController | undefined;
  const ask = async (questions: Questions): Promise<JsonObject> => {
    const all = Object.entries(questions);
    const forCli = all.filter(([, { method }]) => method !== 'elicitation/create');
    served ??= new AbortController();
    const withdrawn = AbortSignal.any([caller.signal, served.signal]);
    const answers = forCli.length > 0 ? { ...(await caller.ask(Object.fromEntries(forCli))) } : {};
    // One after another, so that a person who writes back can mean only one of them.
    for (const [key, { params = {} }] of all.filter((entry) => !forCli.includes(entry))) {
      const request = { ...params };
      for (const [name, value] of Object.entries(params)) request[name] = nearestValue(value);
      const elicitation = { callId: newId('call'), server, params: request };
      answers[key] = await elicit(askPerson, elicitation, withdrawn);
      if (!answers[key]) throw new RpcError(CODE.invalidParams, unreadable(server));
    }
    return answers;
  };

  return serve({
    signal: caller.signal,
    capabilities: { ...caller.capabilities, elicitation: ELICITATION },
    logLevel: caller.logLevel,
    cancel: (reason) => caller.cancel(reason),
    notify: (notification) => caller.notify(notification),
    ask,
  }).finally(() => served?.abort(null));
}

function unreadable(server: string): string {
  return `Nobody was asked: the form of the MCP server "${server}" must have a message, and fields that are text, numbers, booleans or choices.`;
}
