// What a recording leaves out of the CLIs' messages. All else stays, whether an adapter reads it or
// not, since skipping is part of its job. What an adapter writes is never cut.
import { hostname, tmpdir } from 'node:os';

/** Codex's reports on the machine that it runs on. */
const OMITTED_METHODS = ['configWarning', 'remoteControl/status/changed'];

const OMITTED_FIELDS = [
  // Clocks and stopwatches, but not a limit's reset or a retry's delay.
  /^(?!resets|retry).*(At|AtMs|_at|_ms|durationMs|timestamp)$/,
  // Ids that nothing refers to.
  /^(uuid|user_message_uuids?|api_message_id|begun_message_ids|processId)$/,
  // The machine, and statistics.
  /^(userAgent|platform\w+|origins|subagent_stats|model_usage_since_last_result)$/,
];

/** Of the messages that are mostly catalogues of built-in tools, skills and settings, these stay. */
const KEPT = {
  init: ['type', 'subtype', 'session_id', 'cwd', 'model', 'mcp_servers', 'permissionMode'],
  config: ['model_provider', 'developer_instructions', 'mcp_servers'],
  thread: ['id', 'status', 'cwd', 'model', 'parentThreadId'],
};

const LONGEST_TEXT = 300;

/** A CLI's message as it is recorded, or undefined if it is left out. */
export function tidy(message) {
  if (OMITTED_METHODS.includes(message.method)) return undefined;
  return JSON.parse(JSON.stringify(message), (key, value) => {
    if (OMITTED_FIELDS.some((pattern) => pattern.test(key))) return undefined;
    const kept = KEPT[value?.subtype ?? key];
    if (!kept || !value) return value;
    return Object.fromEntries(Object.entries(value).filter(([field]) => kept.includes(field)));
  });
}

/** One line of a recording. It throws if a new release has begun to send what must not be kept. */
export function lineOf(entry) {
  const ofThisMachine = [tmpdir(), process.cwd(), '127.0.0.1'];
  return JSON.stringify(entry, (key, value) => {
    const isUnfit =
      typeof value === 'string' &&
      (value === hostname() ||
        ofThisMachine.some((text) => value.includes(text)) ||
        ('cli' in entry && value.length > LONGEST_TEXT));
    if (isUnfit) throw new Error(`Leave out "${key}" in test/full/record/tidy.ts: ${value}`);
    return value;
  });
}
