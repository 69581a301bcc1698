import type { Command } from 'commander';
import * as z from 'zod';
import type { JsonObject } from '../base/json.ts';
import { schemaAt } from '../config/conform.ts';
import { locateHome } from '../config/home.ts';
import { removeValue, setValue } from '../config/jsonc/edit.ts';
import { parseDocument } from '../config/jsonc/parse.ts';
import { type KeyPath, parseKey, valueAt } from '../config/keys.ts';
import { loadConfig } from '../config/load.ts';
import { Config } from '../config/schema/config.ts';
import { jsonSchema } from '../config/schema/json-schema.ts';
import { serverEntries } from '../config/servers/servers.ts';
import { GaryxError } from '../protocol/errors.ts';
import { applyEdit, warn } from './shared/config-edit.ts';
import { JSON_OPTION, type JsonFlag, note, print, printData } from './shared/output.ts';

export function addConfigCommands(program: Command): void {
  const config = program.command('config').description('read and change garyx.json');

  config
    .command('get')
    .description('print the value in use for one key, with secrets hidden')
    .argument('<key>', 'such as gateway.port')
    .option(...JSON_OPTION)
    .action(get);

  config
    .command('set')
    .description('set one key, leaving the rest of the file as it is')
    .argument('<key>', 'such as agents.claude.model')
    .argument('<value>', 'text as it is; a list or an object as JSON')
    // A value such as "--verbose" is no option of ours.
    .passThroughOptions()
    .action(set);

  config
    .command('unset')
    .description('remove one key, so that its default applies')
    .argument('<key>')
    .action(unset);

  config
    .command('show')
    .description('print the config in use, with defaults filled in and secrets hidden')
    .option(...JSON_OPTION)
    .action(() => {
      const { shown, warnings } = loadForShowing();
      print(JSON.stringify(shown, null, 2));
      warn(warnings);
    });

  config
    .command('validate')
    .description('check the file; fails if it does not load or an MCP server cannot be used')
    .option(...JSON_OPTION)
    .action(validate);

  config
    .command('path')
    .description('print where the file is')
    .option(...JSON_OPTION)
    .action((flags: JsonFlag) =>
      printData(flags, { path: locateHome(process.env).config }, ({ path }) => path),
    );

  config
    .command('schema')
    .description('print the JSON Schema of the file')
    .option(...JSON_OPTION)
    .action(() => print(JSON.stringify(jsonSchema(), null, 2)));
}

function loadForShowing() {
  const loaded = loadConfig(locateHome(process.env), process.env);
  loaded.secrets.scan(loaded.config.agents);
  return { ...loaded, shown: loaded.secrets.mask(loaded.config) };
}

function get(key: string, flags: JsonFlag): void {
  const path = parseKey(key);
  const { shown, brokenServers } = loadForShowing();
  const value = valueAt(shown, path);
  if (value === undefined) {
    const broken = path[0] === 'mcp_servers' ? brokenServers.get(String(path[1])) : undefined;
    const problem = schemaAt(Config, path) ? 'is not set.' : 'is no key. See `garyx config show`.';
    throw new GaryxError('not_found', broken ?? `${key} ${problem}`);
  }
  printData(flags, value, () =>
    typeof value === 'string' ? value : JSON.stringify(value, null, 2),
  );
}

async function set(key: string, given: string): Promise<void> {
  const path = parseKey(key);
  const value = parseValue(given, path);
  await applyEdit((text, root) => setValue(text, asWritten(path, root), value));
  note(`Set ${key}.`);
}

async function unset(key: string): Promise<void> {
  const path = parseKey(key);
  let wasSet = false;
  await applyEdit((text, root) => {
    wasSet = valueAt(root, asWritten(path, root)) !== undefined;
    if (!wasSet && !schemaAt(Config, path)) {
      throw new GaryxError('not_found', `${key} is no key. See \`garyx config show\`.`);
    }
    return removeValue(text, asWritten(path, root));
  });
  note(wasSet ? `Removed ${key}.` : `${key} was not set.`);
}

function validate(flags: JsonFlag): void {
  const home = locateHome(process.env);
  const report = { path: home.config, valid: false, error: null, warnings: [] as string[] };
  try {
    const { warnings, brokenServers, accounts } = loadConfig(home, process.env);
    const hasBrokenAccount = [...accounts.values()].some(({ state }) => state === 'broken');
    Object.assign(report, { warnings, valid: brokenServers.size === 0 && !hasBrokenAccount });
  } catch (error) {
    if (!flags.json || !(error instanceof GaryxError)) throw error;
    Object.assign(report, { error: error.message });
  }
  if (!flags.json) warn(report.warnings);
  const verdict = report.valid
    ? 'is valid'
    : 'loads, but not all of its servers and accounts can be used';
  printData(flags, report, ({ path }) => `${path} ${verdict}.`);
  if (!report.valid) process.exitCode = 1;
}

/** Where the key takes text, "4.10" and "true" stay text. Elsewhere JSON is read as JSON. */
function parseValue(given: string, path: KeyPath): unknown {
  if (schemaAt(Config, path) instanceof z.ZodString) return given;
  try {
    return parseDocument(`{"value": ${given}\n}`, 'The value').value.value;
  } catch {
    return given;
  }
}

/** A pasted server may be in a section of another name, such as `mcpServers`. */
function asWritten(path: KeyPath, root: JsonObject): KeyPath {
  const [section, name, ...rest] = path;
  const entry = section === 'mcp_servers' && serverEntries(root).find((one) => one.name === name);
  return entry ? [...entry.path, ...rest] : path;
}
