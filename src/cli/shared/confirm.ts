import { createInterface } from 'node:readline';

/** False where there is no terminal to ask on. */
export async function confirm(question: string): Promise<boolean> {
  if (!process.stdin.isTTY) return false;
  const lines = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await new Promise<string>((settle) => {
    lines.once('close', () => settle('')).question(`${question} [y/N] `, settle);
  });
  lines.close();
  return /^y(es)?$/i.test(answer.trim());
}
