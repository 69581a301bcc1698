import type { Environment } from '../base/environment.ts';
import type { JsonObject } from '../base/json.ts';
import { GaryxError } from '../protocol/errors.ts';
import { type Finding, sentence } from './conform.ts';
import { decode } from './encoding.ts';
import { readText, replaceFile, whileLocked } from './file.ts';
import type { Home } from './home.ts';
import { parseDocument } from './jsonc/parse.ts';
import { inspectConfig } from './load.ts';
import { writeJsonSchema } from './schema-file.ts';

const NEW_FILE = '{\n  "$schema": "./garyx.schema.json"\n}\n';

/**
 * Rewrites garyx.json in one step, or throws and leaves it as it was. `change` gets its text and
 * value. The result is what the user should still hear, such as a variable that is not set here.
 */
export function editConfig(
  home: Home,
  env: Environment,
  change: (text: string, value: JsonObject) => string,
): Promise<string[]> {
  return whileLocked(home.config, () => {
    const file = readText(home.config) ?? decode(Buffer.from(NEW_FILE));
    const text = change(file.text, parseDocument(file.text, home.config).value);
    const before = inspectConfig(file.text, home, env);
    const after = inspectConfig(text, home, env);

    const known = new Set([...before.errors, ...before.warnings].map(sentence));
    const added = [...after.errors, ...after.warnings].filter((one) => !known.has(sentence(one)));
    // The gateway may have variables that this shell lacks, so only faults of the text count.
    const faults = (findings: Finding[]) =>
      findings.filter(({ kind }) => kind === 'invalid' || kind === 'unknown');
    // A file with two errors is repaired one edit at a time.
    const isRepair = faults(after.errors).length < faults(before.errors).length;
    const refused = new Set(faults(isRepair ? added : [...added, ...after.errors]));
    if (refused.size > 0) {
      const reasons = [...refused].map((one) =>
        sentence(one).replace(/, ignored(?=\.)| The server is off\.$/, ''),
      );
      throw new GaryxError('invalid_config', ['Nothing was changed:', ...reasons].join('\n  '));
    }

    replaceFile(home.config, file.encode(text));
    writeJsonSchema(home);
    return [...new Set([...after.errors, ...added])].map(after.describe);
  });
}
