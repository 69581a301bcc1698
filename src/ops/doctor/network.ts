import type { Environment } from '../../base/environment.ts';
import { certificateFiles } from '../../net/certificates.ts';
import { describeProxies, proxyProblem } from '../../net/proxies.ts';
import type { GatewayStatus } from '../../protocol/status.ts';
import { about, type Check } from './check.ts';

/** Says what is set. The checks of servers and channels are what try it. */
export function checkNetwork(env: Environment, gateway: GatewayStatus | undefined): Check[] {
  return [checkProxy(env, gateway), ...certificateFiles(env).map(judgeCertificates)];
}

function checkProxy(env: Environment, gateway: GatewayStatus | undefined): Check {
  const verdict = about('proxy');
  const problem = proxyProblem(env);
  if (problem) return verdict.failed(`${problem}.`, 'Correct the variable, or unset it.');

  const here = describeProxies(env);
  const inUse = gateway ? gateway.proxy : here;
  if (here && inUse !== here) {
    return verdict.warning(
      `The gateway started with other settings than this shell has: ${inUse ?? 'no proxy'}.`,
      'To use these, start it from this shell, or run `garyx gateway install` here.',
    );
  }
  return inUse ? verdict.ok(inUse) : verdict.skipped('None is set.');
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
