// What a name says of its value. The config finds secrets by it, and the redactor knows by it
// where an ordinary word stands as one.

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

/** `suspect` is a secret unless it is plainly not, and `unsure` only if it looks random. */
type Verdict = 'secret' | 'suspect' | 'unsure' | 'plain';

export function verdictOf(name: string): Verdict | undefined {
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

function wordSet(words: string): ReadonlySet<string> {
  return new Set(words.trim().split(/\s+/));
}
