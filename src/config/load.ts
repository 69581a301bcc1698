import type { Environment } from '../base/environment.ts';
import { GaryxError } from '../protocol/errors.ts';
import type { Finding } from './conform.ts';
import { readText } from './file.ts';
import type { Home } from './home.ts';
import { parseDocument } from './jsonc/parse.ts';
import { formatKey } from './keys.ts';
import { resolveConfig } from './resolve.ts';

/** Everything that can be said about a text of garyx.json. It throws only for bad syntax. */
export function inspectConfig(text: string, home: Home, env: Environment) {
  const document = parseDocument(text, home.config);
  const describe = ({ path, message }: Finding) => {
    const line = document.lineOf(path);
    return `${formatKey(path)}${line ? ` (line ${line})` : ''}: ${message}`;
  };
  return { ...resolveConfig(document.value, { env, folder: home.root }), describe };
}

export type LoadedConfig = ReturnType<typeof loadConfig>;

/** Reads garyx.json, which need not exist. Throws `invalid_config` with every error in it. */
export function loadConfig(home: Home, env: Environment) {
  const text = readText(home.config)?.text ?? '';
  const { config, errors, warnings, describe, ...rest } = inspectConfig(text, home, env);
  if (!config) {
    const lines = [`${home.config} is not valid:`, ...errors.map(describe)];
    throw new GaryxError('invalid_config', lines.join('\n  '));
  }
  return { ...rest, config, text, warnings: warnings.map(describe) };
}
