import { readFileSync } from 'node:fs';
import { createSecureContext, type SecureContext } from 'node:tls';
import type { Environment } from '../base/environment.ts';
import { CERTIFICATE_FILES } from './variables.ts';

/** A bundle of a hundred certificates is too slow to parse for each connection. */
const contexts = new WeakMap<Environment, SecureContext>();

/** The files that the variables name. `pem` is missing if a file cannot be read or holds none. */
export function certificateFiles(env: Environment) {
  return CERTIFICATE_FILES.flatMap((variable) => {
    const path = env[variable];
    return path ? [{ variable, path, pem: readPem(path) }] : [];
  });
}

/** Trusts those files, besides whatever Node trusts. */
export function trustOf(env: Environment): SecureContext {
  let trust = contexts.get(env);
  if (!trust) {
    trust = createSecureContext();
    // The `ca` option would replace Node's own authorities, and on Node 20 these cannot be listed.
    for (const { pem } of certificateFiles(env)) if (pem) trust.context.addCACert(pem);
    contexts.set(env, trust);
  }
  return trust;
}

function readPem(path: string): string | undefined {
  try {
    const text = readFileSync(path, 'utf8');
    return text.includes('CERTIFICATE-----') ? text : undefined;
  } catch {
    return undefined;
  }
}
