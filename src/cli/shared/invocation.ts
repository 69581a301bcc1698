// Advice must work as printed, and in a fresh clone `garyx` is not on PATH.
import { realpathSync } from 'node:fs';
import { delimiter, join, relative } from 'node:path';

/** What the user types to run this program, from the folder that they are in. */
export function invocation(): string {
  const program = realPath(process.argv[1] ?? '');
  const folders = (process.env.PATH ?? '').split(delimiter);
  if (!program || folders.some((folder) => realPath(join(folder, 'garyx')) === program)) {
    return 'garyx';
  }
  // npm runs a script in the package's folder, and keeps the user's in INIT_CWD.
  const here = realPath(process.env.INIT_CWD ?? '.') ?? '/';
  const path = relative(here, program);
  return shellQuote(path.startsWith('..') ? program : `./${path}`);
}

/** Respells each `garyx …` in a message of ours. Never pass it an agent's text. */
export function runnable(message: string): string {
  return message.replaceAll('`garyx ', () => `\`${invocation()} `);
}

export function shellQuote(word: string): string {
  return /^[\w./:@%+,-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

function realPath(path: string): string | undefined {
  try {
    return realpathSync(path);
  } catch {
    return undefined;
  }
}
