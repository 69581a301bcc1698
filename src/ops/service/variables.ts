// A service has no shell, and so none of the variables that the config and the CLIs rely on. They
// may be secrets, so they are kept in a private file that the gateway reads, and not in the unit.
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import type { Environment } from '../../base/environment.ts';
import { readText, replaceFile } from '../../config/file.ts';
import type { Home } from '../../config/home.ts';
import { CERTIFICATE_FILES } from '../../net/variables.ts';
import { GaryxError } from '../../protocol/errors.ts';

const HEADING = '# Variables for the Garyx service. After a change: garyx gateway restart\n';

/** NAME=value has no escapes, so a value needs a kind of quote that it does not hold. */
const QUOTES = ["'", '`', '"'];

/** Each of these names one file or folder. */
export const PATH_VARIABLES = [
  ...CERTIFICATE_FILES,
  'CLAUDE_CONFIG_DIR',
  'CLAUDE_CODE_CLIENT_CERT',
  'CLAUDE_CODE_CLIENT_KEY',
  'CODEX_HOME',
  'CODEX_CA_CERTIFICATE',
  'GEMINI_CLI_HOME',
  'AWS_CA_BUNDLE',
  'AWS_CONFIG_FILE',
  'AWS_SHARED_CREDENTIALS_FILE',
  'AWS_WEB_IDENTITY_TOKEN_FILE',
  'AZURE_CONFIG_DIR',
  'CLOUDSDK_CONFIG',
  'GOOGLE_APPLICATION_CREDENTIALS',
];

export function variablesFile(home: Home): string {
  return join(home.root, 'service.env');
}

export function savedVariables(home: Home): Environment {
  return parseEnv(readText(variablesFile(home))?.text ?? '') as Environment;
}

/** Adds to the file, where a later line overrides an earlier one. */
export function saveVariables(home: Home, variables: Environment): void {
  const saved = savedVariables(home);
  let text = readText(variablesFile(home))?.text ?? HEADING;
  for (const [name, value] of Object.entries(variables)) {
    if (saved[name] === value) continue;
    const old = saved[name] === undefined ? undefined : assignment(name, saved[name]);
    const line = assignment(name, value ?? '');
    if (!line) {
      const message = `The value of ${name} cannot be written to ${variablesFile(home)}, since it holds every kind of quote. Put it in garyx.json itself.`;
      throw new GaryxError('invalid_request', message);
    }
    text = `${(old ? text.replace(`\n${old}\n`, '\n') : text).trimEnd()}\n${line}\n`;
  }
  replaceFile(variablesFile(home), text);
}

function assignment(name: string, value: string): string | undefined {
  return QUOTES.map((quote) => `${name}=${quote}${value}${quote}`).find(
    (line) => (parseEnv(line) as Environment)[name] === value,
  );
}
