// Each test lists the edits that the page needs, so that a failure says what to write.
import { beforeAll, expect, test } from 'vitest';
import { readCommandTree } from '../release/surface.ts';
import { scratchDir } from '../support/scratch.ts';
import { rowsOf } from './page.ts';

/** The page says once which commands take these. */
const COMMON_FLAGS = ['--json', '--version'];

/** A row starts with `garyx`, the command's words and its operands. Its last cell has the flags. */
const rows = rowsOf('cli.md')
  .filter(({ key }) => key.startsWith('garyx '))
  .map(({ key, rest }) => ({
    name: key.replace(/ [<[].*/, ''),
    flags:
      rest
        .split('|')
        .at(-2)
        .match(/--[\w-]+/g) ?? [],
  }));
let commands;

beforeAll(async () => {
  const home = scratchDir();
  commands = commandsUnder(await readCommandTree({ HOME: home, TMPDIR: home }), 'garyx');
});

/** A command that only groups others has no row. Each option is the list of its spellings. */
function commandsUnder({ commands }, parent) {
  return commands.flatMap((command) => {
    const name = `${parent} ${command.names[0]}`;
    const options = command.options
      .map(({ forms }) => forms.map((form) => form.replace('=value', '')))
      .filter((spellings) => !spellings.some((flag) => COMMON_FLAGS.includes(flag)));
    const isGroup = command.commands.length > 0 && command.operands.length === 0;
    return [...(isGroup ? [] : [{ name, options }]), ...commandsUnder(command, name)];
  });
}

test('docs/cli.md has a row for each command, with all of its flags', () => {
  const edits = commands.flatMap(({ name, options }) => {
    const row = rows.find((one) => one.name === name);
    if (!row) return `Add a row: | \`${name}\` | what it does | its flags |`;
    return options
      .filter((spellings) => !spellings.some((flag) => row.flags.includes(flag)))
      .map((spellings) => `Add ${spellings.at(-1)} to the row of \`${name}\`.`);
  });
  expect(edits).toEqual([]);
});

test('docs/cli.md has no command or flag that does not exist', () => {
  const edits = rows.flatMap(({ name, flags }) => {
    const command = commands.find((one) => one.name === name);
    if (!command) return `Remove the row of \`${name}\`.`;
    return flags
      .filter((flag) => !command.options.flat().includes(flag))
      .map((flag) => `Remove ${flag} from the row of \`${name}\`.`);
  });
  expect(edits).toEqual([]);
});
