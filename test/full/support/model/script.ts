// What the scripted model does is decided by the last paragraph of the last user text:
//
//   CALL <server> <tool> <json>   calls that MCP tool, then says "RESULT <its text>"
//   SHELL <command>               the same with the CLI's shell tool
//   TOOL <name> <json>            the same with any tool of the CLI's own
//   LOOP <one of those>           calls that tool again and again
//   HISTORY                       says "HISTORY <a JSON array of the earlier user texts>"
//   anything else                 says "ECHO <paragraph>" in several deltas, slowly if it holds SLOW
//
// A tool that the CLI does not offer gives "NO_TOOL <name>". Deferred tools are reached as a real
// model would reach them: by Claude Code's ToolSearch, or from a script in Codex's code mode.

/** One item of a conversation, whichever API carried it. */
export type Entry = { user: string } | { result: string };

export type Speech = {
  say: string;
  pauseMs?: number;
  /** What follows the first delta waits for this. */
  released?: Promise<void>;
};
export type ToolUse =
  | { server: string; tool: string; args: object }
  | { tool: string; args: unknown }
  | { shell: string };

/** Context that the CLIs add to user messages, which is not the user's text. */
const INJECTED =
  /^\s*(<(system-reminder|environment_context|session_context|turn_aborted|\/?image)\b|# AGENTS\.md|\[Request interrupted|\[Image|Tool loaded\.\s*$)/;
/** An ACP agent has the gateway's note as user text. Said back, its example would attach a file. */
const NOTE = /<instructions>.*?<\/instructions>\s*/s;
/** What the CLIs put around a tool's result. */
const WRAPPERS =
  /^(Script \w+\n)?Wall time.*\nOutput:\n+|^<untrusted_context>\n|\n<\/untrusted_context>$/g;

export function userTexts(entries: Entry[]): string[] {
  return entries.flatMap((entry) =>
    'user' in entry && !INJECTED.test(entry.user) ? entry.user : [],
  );
}

export function nextStep(entries: Entry[]): Speech | ToolUse {
  const line =
    userTexts(entries)
      .at(-1)
      ?.trim()
      .split(/\n{2,}/)
      .at(-1) ?? '';
  if (line.startsWith('LOOP ')) return nextStep([{ user: line.slice('LOOP '.length) }]);

  const last = entries.findLast((entry) => 'result' in entry || !INJECTED.test(entry.user));
  if (last && 'result' in last) {
    const result = last.result.replace(WRAPPERS, '');
    return { say: result.startsWith('NO_TOOL') ? result : `RESULT ${result}` };
  }

  const [verb, first = '', second = ''] = line.split(' ');
  const args = () => JSON.parse(line.slice(line.indexOf('{')));
  switch (verb) {
    case 'CALL':
      return { server: first, tool: second, args: args() };
    case 'TOOL':
      return { tool: first, args: JSON.parse(line.slice(`TOOL ${first} `.length)) };
    case 'SHELL':
      return { shell: line.slice('SHELL '.length) };
    case 'HISTORY': {
      const earlier = userTexts(entries).slice(0, -1);
      return { say: `HISTORY ${JSON.stringify(earlier.map((text) => text.replace(NOTE, '')))}` };
    }
    default:
      return { say: `ECHO ${line}`, pauseMs: line.includes('SLOW') ? 500 : 0 };
  }
}
