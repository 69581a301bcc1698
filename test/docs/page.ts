import { readFileSync } from 'node:fs';

/** The rows of a page's tables that start with code, each as that code and the rest of the row. */
export function rowsOf(page: string) {
  const text = readFileSync(new URL(`../../docs/${page}`, import.meta.url), 'utf8');
  return [...text.matchAll(/^\| `(.+?)`(.*)/gm)].map(([, key, rest]) => ({ key, rest }));
}

/** Whether a text has the name in code, as a whole word. */
export function names(text: string, name: string) {
  const words = (text.match(/`.+?`/g) ?? []).flatMap((code) => code.split(/[^\w-]+/));
  return words.includes(name);
}
