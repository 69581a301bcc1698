import { messageOf } from '../../base/errors.ts';
import type { Environment } from '../../config/home.ts';
import { certificateFiles } from '../../net/certificates.ts';
import { proxyIn, variableFor } from '../../net/proxies.ts';
import { exemptions, hasProxy } from '../../net/variables.ts';
import { about, type Check } from './check.ts';

/** Says what is set. The checks of servers and channels are what try it. */
export function checkNetwork(env: Environment): Check[] {
  return [checkProxy(env), ...certificateFiles(env).map(judgeCertificates)];
}

function checkProxy(env: Environment): Check {
  const verdict = about('proxy');
  if (!hasProxy(env)) return verdict.skipped('None is set.');
  try {
    const routes = ['https', 'http'].map((scheme) => `${scheme} ${routeOf(scheme, env)}`);
    const direct = ['loopback', ...exemptions(env)].join(', ');
    return verdict.ok(`${routes.join('; ')}; no proxy for ${direct}`);
  } catch (error) {
    return verdict.failed(`${messageOf(error)}.`, 'Correct the variable, or unset it.');
  }
}

function routeOf(scheme: string, env: Environment): string {
  const variable = variableFor(`${scheme}:`, env);
  if (!variable) return 'goes direct';
  const { address, login } = proxyIn(variable, env);
  return `goes through ${address} (${variable}${login ? ', with a login' : ''})`;
}

function judgeCertificates({ variable, path, pem }: ReturnType<typeof certificateFiles>[number]) {
  const verdict = about('certificates');
  return pem
    ? verdict.ok(`${path} (${variable})`)
    : verdict.warning(
        `${path} cannot be read, or holds no PEM certificate.`,
        `Correct ${variable}, or unset it.`,
      );
}
