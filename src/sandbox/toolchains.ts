// Programs that are installed outside the system's folders. Tools keep credentials beside their
// programs (~/.cargo/credentials.toml, a Node's etc/npmrc), so only the parts that run are shown.
import { basename, delimiter, dirname, join } from 'node:path';
import type { Environment } from '../base/environment.ts';
import { realPath } from '../process/paths.ts';
import type { View } from './view.ts';

/** Each names something that holds programs or certificates, and no credential. */
export const TOOL_VARIABLES = [
  ...['PYENV_ROOT', 'RBENV_ROOT', 'RUSTUP_HOME', 'ASDF_DIR', 'ASDF_DATA_DIR', 'MISE_DATA_DIR'],
  ...['VOLTA_HOME', 'GOROOT', 'JAVA_HOME', 'DOTNET_ROOT', 'SHELL'],
  ...['NODE_EXTRA_CA_CERTS', 'SSL_CERT_FILE', 'SSL_CERT_DIR', 'REQUESTS_CA_BUNDLE'],
  ...['CURL_CA_BUNDLE', 'GIT_SSL_CAINFO'],
];

/** What the shims and links on PATH lead to. */
const UNDER_HOME = [
  ...['.pyenv', '.rbenv', '.nodenv', '.rustup', '.asdf', '.tool-versions', '.volta', '.ghcup'],
  ...['.sdkman/candidates', '.bun/install/global', '.local/pipx/venvs', '.local/share/pipx/venvs'],
  ...['.local/share/mise', '.local/share/uv/python', '.local/share/uv/tools'],
  ...['.local/share/pnpm/global', '.local/share/pnpm/.tools'],
];

const PROGRAM_FOLDER = /^(s?bin|shims)$/;
const BESIDE_PROGRAMS = ['lib', 'lib64', 'libexec', 'include', 'pyvenv.cfg'];
/** Under ~/.local, `share` has every application's data. */
const BESIDE_A_PACKAGE = ['share', 'ssl/cacert.pem', 'ssl/cert.pem', 'pkg/tool'];

export function showToolchains(view: View, env: Environment, home: string): void {
  view.offer(...TOOL_VARIABLES.map((name) => env[name]));
  view.offer(...UNDER_HOME.map((path) => join(home, path)));
  for (const folder of new Set(env.PATH?.split(delimiter))) {
    if (PROGRAM_FOLDER.test(basename(folder))) view.offer(folder, ...beside(folder, home));
  }
}

/** One program, wherever it is, with the packages or libraries that it was installed with. */
export function showProgram(view: View, path: string, home: string): void {
  const real = realPath(path);
  const [packages] = /^.*?\/node_modules(?=\/)/.exec(real) ?? [];
  view.offer(path, packages, ...beside(dirname(path), home), ...beside(dirname(real), home));
}

function beside(folder: string, home: string): string[] {
  const prefix = dirname(folder);
  const isUnderHome = (path: string) => realPath(prefix) === realPath(join(home, path));
  if (basename(folder) !== 'bin' || isUnderHome('')) return [];
  const parts = [...BESIDE_PROGRAMS, ...(isUnderHome('.local') ? [] : BESIDE_A_PACKAGE)];
  return parts.map((part) => join(prefix, part));
}
