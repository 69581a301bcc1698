import { systemCodeOf } from '../base/errors.ts';

const UNKNOWN_ISSUER = /SELF_SIGNED|UNABLE_TO_(GET_ISSUER|VERIFY_LEAF)|CERT_UNTRUSTED/;

/** Nothing of the request reached the server. The message is the reason, and has no URL in it. */
export class Unreachable extends Error {}

/** Why a request failed, in a few words. Node's messages may quote a URL, and with it a token. */
export function reasonOf(error: unknown): string {
  if (!(error instanceof Error)) return 'no answer';
  const code = systemCodeOf(error);
  // Node's name for a hang-up is the one that people know.
  if (code === 'UND_ERR_SOCKET') return 'ECONNRESET';
  if (error instanceof Unreachable || code?.startsWith('UND_')) return error.message;
  return code ?? (error.cause ? reasonOf(error.cause) : error.name);
}

export function isUnknownIssuer(error: unknown): boolean {
  return UNKNOWN_ISSUER.test(systemCodeOf(error) ?? '');
}
