// The broker reads a message's envelope and carries the rest as text. Carrying is the default: a
// member that is not named here reaches the other side as it was written, whatever it is.
import { tryParseJson } from '../base/json.ts';
import { type Plan, parseAll, parseJson } from '../base/raw-json.ts';

/** The members of `params`, `result` and `error` that the broker acts on. */
const READ = new Set(
  [
    // The handshake.
    'protocolVersion supportedVersions capabilities clientInfo serverInfo instructions',
    // What a request is about.
    'name uri cursor requestId progressToken level notifications',
    // The lists, which are gathered and repaired.
    'tools prompts resources resourceTemplates nextCursor',
    // Questions to the client, and its answers.
    'resultType requestState inputRequests inputResponses mode roots',
    // How it ended.
    'isError code message',
  ].flatMap((names) => names.split(' ')),
);

const meta: Plan = (key) =>
  key === 'progressToken' || key.startsWith('io.modelcontextprotocol/') ? parseAll : 'raw';

const body: Plan = (key) => {
  if (key === '_meta') return meta;
  return READ.has(key) ? parseAll : 'raw';
};

const message: Plan = () => body;

/** A JSON-RPC message or a batch of them. Undefined if the text is not JSON. */
export function parseMessage(text: string): unknown {
  return tryParseJson(text, (json) => parseJson(json, message));
}
