// An encrypted connection checks the certificate and its name, unless the URL turns that off in the
// driver's own words. psql checks less under most modes, and the driver plans to follow it.
import { messageOf, systemCodeOf } from '../../base/errors.ts';
import { isUnknownIssuer } from '../../net/failure.ts';

const CHECKED_MODES = ['allow', 'prefer', 'require', 'verify-ca'];

/** The URL for the driver, which lets the last of a repeated parameter count. */
export function withCertificateCheck(url: string): string {
  const { sslmode = '', sslrootcert, uselibpqcompat } = parametersOf(url);
  if (sslmode === 'disable') return `${url}&sslrootcert=`;
  // The driver would take "system" for the name of a file.
  if (sslrootcert === 'system') return `${url}&sslrootcert=&sslmode=verify-full`;
  const isChecked = CHECKED_MODES.includes(sslmode) && uselibpqcompat !== 'true';
  return isChecked ? `${url}&sslmode=verify-full` : url;
}

/** Whether the connection is encrypted, but to whoever answers. */
export function skipsCertificate(url: string): boolean {
  const { sslmode, sslrootcert, uselibpqcompat } = parametersOf(withCertificateCheck(url));
  if (uselibpqcompat !== 'true') return sslmode === 'no-verify';
  return sslmode === 'prefer' || (sslmode === 'require' && !sslrootcert);
}

/** The fix, if a connection failed over TLS. */
export function tlsAdvice(error: unknown): string | undefined {
  const [code, message] = [systemCodeOf(error) ?? '', messageOf(error)];
  if (isUnknownIssuer(error)) {
    return "Its certificate is not trusted. In gateway.database_url, set sslrootcert to its authority's PEM file, or sslmode=no-verify to go without the check.";
  }
  if (code === 'ERR_TLS_CERT_ALTNAME_INVALID') {
    return 'Its certificate is for another name. In gateway.database_url, use that name, or check the authority alone with uselibpqcompat=true&sslmode=verify-ca and sslrootcert.';
  }
  if (code.includes('CERT')) return "Renew or replace the server's certificate.";
  if (/^E[A-Z]+: .*, (open|read)\b/.test(message)) {
    return 'A certificate file cannot be read. Check sslrootcert, sslcert and sslkey in gateway.database_url.';
  }
  if (message.includes('does not support SSL')) {
    return 'Turn on TLS in the server, or set sslmode=disable in gateway.database_url.';
  }
  if (/no encryption|SSL off/.test(message)) {
    return 'If the server wants TLS, set sslmode=verify-full in gateway.database_url.';
  }
  return undefined;
}

/** `URL` refuses some of the forms that Postgres takes, such as one with a user and no host. */
function parametersOf(url: string): Record<string, string | undefined> {
  return Object.fromEntries(new URLSearchParams(/\?.*/.exec(url)?.[0]));
}
