// Preloaded into `garyx --help`, this writes down every command that it has built. Asking each for
// its help would take a hundred processes. Commander is bundled, so the program is found as the
// emitter that listens for `--version`.
import { EventEmitter } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

let program;
const { on } = EventEmitter.prototype;
EventEmitter.prototype.on = function (event, listener) {
  if (event === 'option:version') program ??= this;
  return on.call(this, event, listener);
};

process.on('exit', () => {
  writeFileSync(join(process.env.TMPDIR, 'command-tree.json'), JSON.stringify(describe(program)));
});

function describe(command) {
  return {
    names: [command.name(), ...command.aliases()],
    commands: command.commands.map(describe),
    operands: command.registeredArguments.map(({ required, variadic, argChoices }) => ({
      isRequired: required,
      variadic,
      choices: argChoices,
    })),
    options: command.options.map((option) => ({
      forms: formsOf(option),
      isRequired: option.mandatory,
      variadic: option.variadic,
      choices: option.argChoices,
    })),
  };
}

/** A flag whose value is optional can be written both ways. */
function formsOf({ short, long, required, optional }) {
  const endings = optional ? ['', '=value'] : [required ? '=value' : ''];
  return [short, long].filter(Boolean).flatMap((flag) => endings.map((ending) => flag + ending));
}
