// A password such as "bookshop" is also the name of a module, a folder and a tool. Hiding it there
// would damage them all, and give it away too.
import { verdictOf } from './names.ts';

const LONGEST_WORD = 15;
const ONE_CASE = /^(\p{Lu}?\p{Ll}+(_\p{Ll}+)?|\p{Lu}+)$/u;
const UNPRONOUNCEABLE = /[b-df-hj-np-tv-xz]{5}/i;

/** How much of the text before a word can make a credential of it. */
export const LEAD_LENGTH = 256;

/** Any of these characters, plain or escaped for JSON or a URL. */
function anyOf(characters: string): string {
  const codes = [...characters].map((one) => one.charCodeAt(0).toString(16).padStart(2, '0'));
  const plain = codes.map((code) => `\\x${code}`).join('');
  return `(?:[${plain}]|(?:%(?:25){0,3}|\\\\u00)(?:${codes.join('|')}))`;
}

const GAP = `(?:${anyOf(' \t+\\"\'`')}|\\\\t)`;
/** The letters of a `\n` or a `%0A` are no part of the name that follows. */
const NAME = '(?<!%\\w?|\\\\(?:u\\w{0,3})?)(?<name>[\\w-]{1,64})';
const SIGN = anyOf(':=>');
const SLASH = `${GAP}{0,8}${anyOf('/')}`;
const LEADS = [
  // PASSWORD=word, "password": "word"
  `${NAME}${GAP}{0,16}${SIGN}{1,2}${GAP}{0,16}`,
  // --password word, also as two items of a list
  `--${NAME}(?:${GAP}|${anyOf(',')}){1,24}`,
  // {"name": "DB_PASSWORD", "value": "word"}
  `${NAME}${GAP}{1,8},\\s{0,64}${GAP}{1,8}value${GAP}{1,8}${SIGN}${GAP}{1,8}`,
  // Bearer word, and SQL's PASSWORD 'word'
  `(?:bearer|identified by|password is)${GAP}{1,8}`,
  `password ${GAP}{0,8}${anyOf('"\'')}`,
  // scheme://user:word
  `${SLASH}${SLASH}[\\w.%~+-]{0,64}${anyOf(':')}`,
].map((lead) => new RegExp(`(?<=${lead})`, 'iy'));
const WORD_GOES_ON = /[\p{L}\p{N}_]/u;

/** Judged by its look: one word, or two joined by `_`, that a person could say. */
export function isOrdinaryWord(secret: string): boolean {
  return secret.length <= LONGEST_WORD && ONE_CASE.test(secret) && !UNPRONOUNCEABLE.test(secret);
}

/** `lead` is what came before `text`, such as its key. */
export function standsAsCredential(text: string, start: number, end: number, lead: string) {
  if (WORD_GOES_ON.test(text.charAt(end))) return false;
  const before = start < LEAD_LENGTH ? lead + text.slice(0, start) : undefined;
  return LEADS.some((pattern) => {
    pattern.lastIndex = before?.length ?? start;
    const match = pattern.exec(before ?? text);
    const name = match?.groups?.name;
    return name === undefined ? match !== null : namesCredential(name);
  });
}

/** In data, a plain "key" is most often the name of something. */
function namesCredential(name: string): boolean {
  const verdict = verdictOf(name);
  return (verdict === 'secret' || verdict === 'suspect') && !/^[Kk]ey$/.test(name);
}
