// Slash commands live in garyx.json, so all of this works with the gateway down.
import type { Command } from 'commander';
import { isObject, type JsonObject } from '../base/json.ts';
import { locateHome } from '../config/home.ts';
import { removeValue, setValue } from '../config/jsonc/edit.ts';
import { loadConfig } from '../config/load.ts';
import { shortcutName } from '../config/shortcuts.ts';
import { GaryxError } from '../protocol/errors.ts';
import { catalogueOf } from '../protocol/slash-commands.ts';
import { applyEdit } from './shared/config-edit.ts';
import { JSON_OPTION, type JsonFlag, note, printData, table } from './shared/output.ts';

export function addCommandsCommands(program: Command): void {
  const commands = program.command('commands').description('list slash commands, and add your own');

  commands
    .command('list')
    .description('list the built-in commands and your prompt shortcuts')
    .option(...JSON_OPTION)
    .action((flags: JsonFlag) => {
      printData(flags, { commands: catalogue() }, ({ commands }) =>
        table(commands.map((one) => [`/${one.name} ${one.arguments}`, one.description])),
      );
    });

  commands
    .command('get <name>')
    .description("print a shortcut's prompt")
    .option(...JSON_OPTION)
    .action((written: string, flags: JsonFlag) => {
      const command = catalogue().find(({ name }) => name === shortcutName(written));
      if (!command) throw noShortcut(written);
      printData(flags, command, ({ prompt, description }) => prompt ?? `Built in: ${description}`);
    });

  commands
    .command('set <name>')
    .description('add or change a prompt shortcut')
    .option('--prompt <text>', 'what is sent; $ARGUMENTS stands for the text after the name')
    .option('--description <text>', 'shown in /help and in command menus')
    .action(set);

  commands.command('delete <name>').description('delete a prompt shortcut').action(remove);
}

function catalogue() {
  return catalogueOf(loadConfig(locateHome(process.env), process.env).config.commands);
}

async function set(written: string, changes: { prompt?: string; description?: string }) {
  const name = shortcutName(written);
  await applyEdit((text, root) => {
    const index = indexOf(name, root);
    if (index >= 0) {
      return Object.entries(changes).reduce(
        (edited, [key, value]) => setValue(edited, ['commands', index, key], value),
        text,
      );
    }
    if (changes.prompt === undefined) {
      throw new GaryxError('invalid_request', `/${name} is new, so give it a --prompt.`);
    }
    const shortcut = { name, ...changes };
    return Array.isArray(root.commands)
      ? setValue(text, ['commands', root.commands.length], shortcut)
      : setValue(text, ['commands'], [shortcut]);
  });
  note(`Saved /${name}.`);
}

async function remove(written: string): Promise<void> {
  const name = shortcutName(written);
  await applyEdit((text, root) => {
    const index = indexOf(name, root);
    if (index < 0) throw noShortcut(written);
    return removeValue(text, ['commands', index]);
  });
  note(`Deleted /${name}.`);
}

function indexOf(name: string, { commands }: JsonObject): number {
  if (!Array.isArray(commands)) return -1;
  return commands.findIndex(
    (entry) => isObject(entry) && shortcutName(String(entry.name)) === name,
  );
}

function noShortcut(written: string): GaryxError {
  const message = `There is no shortcut /${shortcutName(written)}. See \`garyx commands list\`.`;
  return new GaryxError('not_found', message);
}
