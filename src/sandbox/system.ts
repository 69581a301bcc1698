import { readdirSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import type { View } from './view.ts';

const PROGRAMS = [
  ...['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/libx32'],
  ...['/nix/store', '/run/current-system/sw', '/gnu/store', '/home/linuxbrew/.linuxbrew'],
  '/sys/devices/system/cpu',
];

/** The rest of /etc has keys and passwords, which a gateway that runs as root could read. */
const SETTINGS = [
  ...['alternatives', 'ld.so.cache', 'ld.so.conf', 'ld.so.conf.d', 'os-release', 'debian_version'],
  ...['localtime', 'timezone', 'protocols', 'services', 'mime.types', 'terminfo', 'fonts'],
  ...['ssl/certs', 'ssl/cert.pem', 'ssl/ca-bundle.pem', 'ssl/openssl.cnf', 'ca-certificates'],
  ...['pki/ca-trust', 'pki/tls/certs', 'pki/tls/cert.pem', 'pki/tls/openssl.cnf'],
  ...['crypto-policies', 'static/ssl'],
];
const RUNTIME_SETTINGS = /^(java|python|perl|php|R$|texmf|ImageMagick)/;

/** Root is an ordinary user inside, or Codex could not start its own sandbox there. */
export const IDENTITY = { uid: process.getuid?.() || 1000, gid: process.getgid?.() || 1000 };

export const HOSTNAME = 'sandbox';

export function showSystem(view: View, home: string): void {
  const runtimes = readdirSync('/etc').filter((name) => RUNTIME_SETTINGS.test(name));
  view.offer(...PROGRAMS, ...[...SETTINGS, ...runtimes].map((name) => join('/etc', name)));

  const { uid, gid } = IDENTITY;
  const name = userName();
  view.put('/etc/passwd', `${name}:x:${uid}:${gid}::${home}:/bin/bash\n`);
  view.put('/etc/group', `${name}:x:${gid}:\n`);
  view.put('/etc/hosts', `127.0.0.1 localhost ${HOSTNAME}\n::1 localhost\n`);
}

function userName(): string {
  try {
    return userInfo().uid === IDENTITY.uid ? userInfo().username : 'agent';
  } catch {
    // A container's user often has no name.
    return 'agent';
  }
}
