// A plan as settings of sandbox-runtime. Its rules are those that mean the same on macOS.
//
// Seatbelt allows or denies a path, and cannot put another in its place. So all is denied but what
// the plan shows, and what the plan replaces is built under `root`, where HOME and the like point.
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isWithin } from '../../../../src/process/paths.ts';
import { FOLDER_VARIABLES } from '../../../../src/sandbox/clis.ts';

export const LIBRARY = join(
  import.meta.dirname,
  '../../node_modules/@anthropic-ai/sandbox-runtime',
);

/** The library lets every sandbox write here, so two agents would share it. */
const SHARED_TEMPORARY = ['/tmp/claude', '/private/tmp/claude'];
/** The plan has made-up copies of these. The real ones hold no secret. */
const NAMES = ['/etc/passwd', '/etc/group', '/etc/hosts'];

export function settingsFor(mounts, root, doorPort) {
  const where = (isWanted) => mounts.filter(isWanted).map(({ source, path }) => source ?? path);
  const named = (...paths) => paths.map((path) => ({ path, literal: true }));
  const writable = named(root, ...where(({ kind }) => kind === 'write'));
  const readable = named(
    LIBRARY,
    ...NAMES,
    ...where(({ kind }) => kind === 'read' || kind === 'link'),
  );
  const pinned = where(({ kind, isPinned }) => kind === 'read' && isPinned);
  const ports = doorPort && { httpProxyPort: doorPort, socksProxyPort: doorPort };
  return {
    bwrapPath: join(import.meta.dirname, 'bwrap'),
    network: { allowedDomains: [], deniedDomains: [], ...ports },
    filesystem: {
      denyRead: named('/', ...where(({ hidesRealFile }) => hidesRealFile)),
      allowRead: [...readable, ...writable],
      allowWrite: writable,
      denyWrite: named(...SHARED_TEMPORARY, ...pinned),
    },
  };
}

/** Builds the plan's empty folders, with their copies and with links to what shows through. */
export function buildFolders(mounts, root) {
  for (const [index, { kind, path, source, target, text }] of mounts.entries()) {
    const outer = mounts.slice(0, index).findLast((one) => isWithin(path, one.path));
    if ((outer ?? { kind }).kind !== 'empty') continue;
    const copy = join(root, path);
    mkdirSync(kind === 'empty' ? copy : dirname(copy), { recursive: true });
    if (kind === 'text') writeFileSync(copy, text);
    else if (kind !== 'empty') symlinkSync(source ?? target, copy);
  }
}

export function variablesFor(env, root) {
  const moved = ['HOME', ...FOLDER_VARIABLES].filter((name) => env[name]);
  return {
    ...env,
    ...Object.fromEntries(moved.map((name) => [name, join(root, env[name])])),
    TMPDIR: join(root, 'tmp'),
    CLAUDE_CODE_TMPDIR: join(root, 'tmp'),
    // No port can be forwarded, so a listed one on 127.0.0.1 is reached through the proxy.
    no_proxy: 'localhost',
    NO_PROXY: 'localhost',
  };
}
