// Tells credentials from plain settings, by name and by look. Both mistakes cost: a secret that is
// missed can leak, and a plain value taken for one is cut out of every tool result.
import { unescape as percentDecoded } from 'node:querystring';
import { verdictOf } from '../../base/redactor/names.ts';

/** Passwords of local databases. They protect nothing, and are everyday words in results. */
const STOCK_VALUES = new Set(
  'postgres postgresql password mysql redis root admin changeme true false'.split(' '),
);

const LONGEST_NAME = 24;
const PATH = /^(~|\.{1,2}|\$\{workspaceFolder\})?(\/|$)|^[A-Z]:\\/;
const BASE64_KEY = /^(?=.*\d)(?=(.*?[A-Z]){4})[\w+/=]{32,}$/;
const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;
const URL_START = /^[a-z][\w+.:-]*:\/\//i;
const WORDS_OR_NUMBER = /^([\p{L}_]+|v?[\d.:-]+|[^\s@]+@[\w.-]+)([,\s/]+[\p{L}_]+)*$/u;

/** `Bearer <token>`, as the whole of a header's value. */
const SCHEME_AND_TOKEN = /(?:^|[:="'] ?)(?:Bearer|Basic|Token) +([^\s"',]+)(?=["',]|\s+-|\s*$)/gi;
/** `name=value`, `name: value` or `"name": "value"`. It looks ahead, since one may hold another. */
const PAIR = /(?<![\w-])(?=([\w-]+)"?(?:=|: *)"?(?!\/\/|(?:Bearer|Basic|Token) )([^\s"'&;,]+))/gi;
/** The user, the password, and all after the host. */
const URL_PARTS = /:\/\/(?:([^\s/:@]*)(?::([^\s/]*))?@)?[^\s/?]*([^\s"']*)/g;

/** Made by a machine: a long unbroken run of letters and digits, or a UUID. */
function looksRandom(text: string): boolean {
  if (!/^[\w.+/=~-]+$/.test(text)) return false;
  const runs = text.match(/[a-z\d]{16,}/gi) ?? [];
  return UUID.test(text) || runs.some((run) => /\d[a-z]+\d/i.test(run));
}

/** Whether all of `value` is a secret. The first of `names` that says anything decides. */
export function isSecret(value: string, names: readonly string[], isSuspect = false): boolean {
  if (STOCK_VALUES.has(value.toLowerCase()) || URL_START.test(value)) return false;
  const verdict = names.map(verdictOf).find(Boolean) ?? (isSuspect ? 'suspect' : 'unsure');
  // One base64 key in 64 starts with a slash.
  if (PATH.test(value)) return verdict === 'secret' && BASE64_KEY.test(value);
  // What follows a switch is the next option, not its value.
  if (verdict === 'plain' || /^--[a-z-]+(=|$)/.test(value)) return false;
  if (verdict === 'secret' || looksRandom(value)) return true;
  return verdict === 'suspect' && !WORDS_OR_NUMBER.test(value);
}

/** The secrets inside a longer text: a URL, a header, `--token=…`, a connection string, JSON. */
export function secretsWithin(text: string): string[] {
  const found = [...text.matchAll(SCHEME_AND_TOKEN)].map(([, token = '']) => token);
  for (const [, name = '', value = ''] of text.matchAll(PAIR)) {
    if (verdictOf(name) && isSecret(value, [name])) found.push(value);
  }
  for (const [, user = '', password = '', rest = ''] of text.matchAll(URL_PARTS)) {
    if (password && !STOCK_VALUES.has(password)) found.push(password);
    if (looksRandom(user)) found.push(user);
    // Many hosted servers put the key in the path, or in a parameter with a name of their own.
    for (const part of rest.split(/[/?&#]/)) {
      const [, name = '', value = part] = /^([\w-]+)=(?!=|$)(.*)/.exec(part) ?? [];
      if (isSecret(value, [name])) found.push(value);
    }
  }
  return found.flatMap((secret) => [secret, percentDecoded(secret)]);
}

/** The users and databases that a text's URLs name. A local password often repeats one. */
export function namesWithin(text: string): string[] {
  return [...text.matchAll(URL_PARTS)]
    .flatMap(([, user = '', , rest = '']) => [user, rest.split(/[/?]/)[1] ?? ''])
    .filter((name) => name.length <= LONGEST_NAME && !looksRandom(name));
}
