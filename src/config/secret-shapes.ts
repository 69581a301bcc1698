// Tells credentials from plain settings, by name and by look. Both mistakes cost: a secret that is
// missed can leak, and a plain value taken for one is cut out of every tool result.
import { unescape as percentDecoded } from 'node:querystring';

/** These count inside a word too, as in PGPASSWORD. */
const CREDENTIAL_ENDING = /(token|secret|password|passwd|passphrase|apikey|credential)s?$/;
const CREDENTIAL_WORDS = wordSet(
  'key pass pwd pw pat authorization bearer cookie sig signature jwt creds',
);

/** A value of this name may be a credential, or may be a word such as "interactive". */
const SUSPECT_WORDS = wordSet('auth session');

/** A name that ends in one of these is about a credential at most: TOKEN_FILE, AUTH_MODE. */
const PLAIN_WORDS = wordSet(`
  id name user username email account org organization owner team tenant
  project repo repository branch commit sha bucket db database schema table index collection
  namespace cluster context profile region zone location
  host hostname domain port url uri endpoint path file dir directory folder root home workspace
  env environment stage mode type method provider model version level format prefix transport
  scope scopes toolsets tools locale language timezone timeout ttl limit size
  header agent accept encoding origin referer`);
const PLAIN_PHRASE = /^(max|no) |\b(project|space|issue|partition|primary|sort|public) key$/;

/** Passwords of local databases. They protect nothing, and are everyday words in results. */
const STOCK_VALUES = wordSet(
  'postgres postgresql password mysql redis root admin changeme true false',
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

/** `suspect` is a secret unless it is plainly not, and `unsure` only if it looks random. */
type Verdict = 'secret' | 'suspect' | 'unsure' | 'plain';

function verdictOf(name: string): Verdict | undefined {
  const spaced = name.replace(/(?<=[a-z])(?=[A-Z])/g, ' ').toLowerCase();
  const words: string[] = spaced.match(/[a-z]+/g) ?? [];
  const isCredential = words.some(
    (word) => CREDENTIAL_WORDS.has(word) || CREDENTIAL_ENDING.test(word),
  );
  const isSuspect = words.some((word) => SUSPECT_WORDS.has(word));
  if (PLAIN_WORDS.has(words.at(-1) ?? '') || PLAIN_PHRASE.test(words.join(' '))) {
    return isCredential || isSuspect ? 'unsure' : 'plain';
  }
  if (isCredential) return 'secret';
  return isSuspect ? 'suspect' : undefined;
}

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

function wordSet(words: string): ReadonlySet<string> {
  return new Set(words.trim().split(/\s+/));
}
