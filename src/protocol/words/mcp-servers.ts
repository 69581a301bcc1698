import type { ChangedToolCount } from '../changed-tools.ts';

export function describeChangedTools({ server, count, held }: ChangedToolCount): string {
  const [tools, are] = count === 1 ? ['tool', 'is'] : ['tools', 'are'];
  const state = held ? `, and ${are} withheld` : '';
  return `${count} ${tools} of ${server} ${are} new or changed${state}. See \`garyx mcp review ${server}\`.`;
}

/** For a short excerpt of a server's stderr, in which a stack trace would crowd out its message. */
export function withoutStackFrames(stderr: string): string {
  return stderr.replace(/\n(?:[ \t]+at .*|(?=\n))/g, '');
}
