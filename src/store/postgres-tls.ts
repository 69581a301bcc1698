// A database URL means here what it means to psql. Left to itself, the driver checks the certificate
// under every `sslmode`, and takes `sslrootcert=system` for the name of a file.
import { messageOf, systemCodeOf } from '../base/errors.ts';
import { isUnknownIssuer } from '../net/failure.ts';

const UNCHECKED_MODES = ['prefer', 'require'];

/** The URL for the driver, which lets the last of a repeated parameter count. */
export function asLibpqReadsIt(url: string): string {
  const { sslmode, sslrootcert } = parametersOf(url);
  const withMode = (mode: string) => `${url}&uselibpqcompat=true&sslmode=${mode}`;
  if (sslmode === 'disable' || sslmode === 'allow') return `${withMode('disable')}&sslrootcert=`;
  // Anyone can get a certificate from a public authority, so then the name is checked too.
  if (sslrootcert === 'system' || (sslmode === 'verify-ca' && !sslrootcert)) {
    return `${withMode('verify-full')}&sslrootcert=`;
  }
  if (sslmode === 'verify-ca') return withMode(sslmode);
  return UNCHECKED_MODES.includes(sslmode ?? '') ? withMode('require') : url;
}

/** Whether the connection is encrypted, but to whoever answers. */
export function skipsCertificate(url: string): boolean {
  const { sslmode = '', sslrootcert } = parametersOf(url);
  return UNCHECKED_MODES.includes(sslmode) && !sslrootcert;
}

/** The fix, if a connection failed over TLS. */
export function tlsAdvice(error: unknown): string | undefined {
  const [code, message] = [systemCodeOf(error) ?? '', messageOf(error)];
  if (isUnknownIssuer(error)) {
    return "Its certificate is not trusted. In gateway.database_url, set sslrootcert to its authority's PEM file.";
  }
  if (code === 'ERR_TLS_CERT_ALTNAME_INVALID') {
    return 'Its certificate is for another name. In gateway.database_url, use that name or sslmode=verify-ca.';
  }
  if (code.includes('CERT')) return "Renew or replace the server's certificate.";
  if (/^E[A-Z]+: .*, (open|read)\b/.test(message)) {
    return 'A certificate file cannot be read. Check sslrootcert, sslcert and sslkey in gateway.database_url.';
  }
  if (message.includes('does not support SSL')) {
    return 'Turn on TLS in the server, or set sslmode=disable in gateway.database_url.';
  }
  if (/no encryption|SSL off/.test(message)) {
    return 'If the server wants TLS, set sslmode=verify-full or sslmode=require in gateway.database_url.';
  }
  return undefined;
}

/** `URL` refuses some of the forms that Postgres takes, such as one with a user and no host. */
function parametersOf(url: string): Record<string, string | undefined> {
  return Object.fromEntries(new URLSearchParams(/\?.*/.exec(url)?.[0]));
}
