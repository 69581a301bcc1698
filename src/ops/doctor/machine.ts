import { once } from 'node:events';
import { accessSync, constants, existsSync, statfsSync, statSync } from 'node:fs';
import { createServer } from 'node:net';
import { formatBytes, MiB } from '../../base/bytes.ts';
import { messageOf, systemCodeOf } from '../../base/errors.ts';
import { savedToken } from '../../config/access.ts';
import type { Home } from '../../config/home.ts';
import type { Config } from '../../config/schema/config.ts';
import { SUPPORTED_NODES } from '../../package.ts';
import { about, type Check } from './check.ts';

const LOW_SPACE_BYTES = 200 * MiB;

export function checkNode(version = process.versions.node): Check {
  const verdict = about('node');
  const [major = 0, minor = 0] = version.split('.').map(Number);
  const ranges = [...SUPPORTED_NODES.matchAll(/(\^|>=)(\d+)\.(\d+)/g)];
  const isSupported = ranges.some(([, sign, leastMajor, leastMinor]) =>
    major === Number(leastMajor)
      ? minor >= Number(leastMinor)
      : sign === '>=' && major > Number(leastMajor),
  );
  return isSupported
    ? verdict.ok(version)
    : verdict.warning(
        `Garyx is made for Node ${SUPPORTED_NODES}, and this is ${version}.`,
        'Install a newer Node.',
      );
}

export function checkHome({ root }: Home): Check {
  const verdict = about('home');
  if (!existsSync(root)) return verdict.ok(`${root} will be made at the first start`);
  try {
    accessSync(`${root}/.`, constants.R_OK | constants.W_OK);
  } catch (error) {
    return verdict.failed(messageOf(error), 'Set GARYX_HOME to a folder that you can write to.');
  }
  const { bavail, bsize } = statfsSync(root);
  if (bavail * bsize < LOW_SPACE_BYTES) {
    const detail = `The disk of ${root} has ${formatBytes(bavail * bsize)} left.`;
    return verdict.warning(detail, 'Free some space. A full disk refuses new messages.');
  }
  return statSync(root).mode & 0o077
    ? verdict.warning(`Other users can open ${root}.`, `Run \`chmod 700 "${root}"\`.`)
    : verdict.ok(root);
}

export function checkAdminToken(home: Home, { auth_token }: Config['gateway']): Check[] {
  try {
    if (!auth_token) savedToken(home);
    return [];
  } catch (error) {
    return [about('admin token').failed(messageOf(error), `Remove ${home.adminToken}.`)];
  }
}

export async function checkPort({ host, port }: Config['gateway']): Promise<Check> {
  const verdict = about('port');
  const server = createServer();
  try {
    await once(server.listen(port, host), 'listening');
    return verdict.ok(port === 0 ? `any free one on ${host}` : `${port} is free on ${host}`);
  } catch (error) {
    return systemCodeOf(error) === 'EADDRINUSE'
      ? verdict.failed(
          `${port} is taken by another program, or by a gateway that is stuck or has another GARYX_HOME.`,
          'Stop that, or run `garyx config set gateway.port <port>`.',
        )
      : verdict.failed(messageOf(error), 'Correct gateway.host or gateway.port in the config.');
  } finally {
    server.close();
  }
}
