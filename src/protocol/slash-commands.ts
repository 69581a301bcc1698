// The built-in slash commands, and how typed text is read as a command.

import type { Command } from './commands.ts';

/** The commands that the gateway answers itself. */
export const BUILT_IN_COMMANDS = {
  help: { arguments: '', description: 'List the commands' },
  status: { arguments: '', description: 'Show this thread and what it is doing' },
  stop: { arguments: '[all]', description: 'Stop the running run, or the queued ones too' },
  steer: { arguments: '<text>', description: 'Add a correction to the running run' },
  newthread: { arguments: '[folder] [--worktree]', description: 'Start a new thread' },
  threads: { arguments: '', description: 'List the newest threads' },
  bindthread: { arguments: '<id>', description: 'Carry on in another thread' },
  agent: { arguments: '[id]', description: "Show or change this thread's agent" },
  model: { arguments: '[name|default]', description: "Show or change this thread's model" },
  effort: { arguments: '[level|default]', description: 'Show or change how hard the model thinks' },
  compact: { arguments: '[focus]', description: "Shorten the agent's memory of this thread" },
  diff: { arguments: '[run|all]', description: 'Show what the last run, or all of them, changed' },
  undo: { arguments: '[run] [force]', description: "Take back the last run's changes to files" },
  redo: { arguments: '[run]', description: 'Put back what /undo took' },
  followups: { arguments: '', description: 'List the pending follow-ups' },
  cancel: { arguments: '[id]', description: 'Cancel a follow-up' },
  approve: { arguments: '[id] [thread]', description: 'Allow a tool call, once or for the thread' },
  deny: { arguments: '[id] [reason]', description: 'Refuse a tool call, or decline a question' },
  answer: { arguments: '[id] [answer]', description: 'Answer a question' },
  allowed: { arguments: '', description: 'List the tools that are allowed for this thread' },
  revoke: { arguments: '[id|tool|all]', description: 'Make an allowed tool need approval again' },
};
export type BuiltInCommand = keyof typeof BUILT_IN_COMMANDS;

/** No shortcut may take these names. Any other command gives way to a shortcut, which may be older. */
export const RESERVED_COMMANDS: readonly string[] = [
  ...['help', 'status', 'stop', 'newthread', 'threads', 'bindthread', 'agent'],
  ...['followups', 'cancel', 'approve', 'deny'],
];

/** A path such as /status/page does not match, and so goes to the agent. */
const SLASH_COMMAND = /^\/([\w-]+(?::[\w-]+)*)(?:\s+(.*))?$/s;

/** For text that is no command, `name` is empty. */
export function parseCommand(text: string): { name: string; args: string } {
  const [, typed = '', args = ''] = SLASH_COMMAND.exec(text.trim()) ?? [];
  return { name: typed.toLowerCase(), args };
}

export function isBuiltIn(name: string): name is BuiltInCommand {
  return Object.hasOwn(BUILT_IN_COMMANDS, name);
}

/** Text after a command that has no use for it was most likely meant for the agent. */
export function takesArguments(name: BuiltInCommand, args: string): boolean {
  const form = BUILT_IN_COMMANDS[name].arguments;
  if (!args || /text|folder|reason|answer|focus/.test(form)) return true;
  if (name === 'stop') return args.toLowerCase() === 'all';
  return form !== '' && args.split(/\s+/).length <= form.split(' ').length;
}

/** In a shortcut's prompt, this stands for the text after its name. */
export const ARGUMENTS_PLACEHOLDER = '$ARGUMENTS';

export function catalogueOf(
  shortcuts: readonly { name: string; description?: string; prompt: string }[],
): Command[] {
  const builtIn = Object.entries(BUILT_IN_COMMANDS).map(([name, about]) => ({
    name,
    ...about,
    prompt: null,
  }));
  const added = shortcuts.map(({ name, description, prompt }) => ({
    name,
    description: description ?? `Send the "${name}" prompt`,
    arguments: prompt.includes(ARGUMENTS_PLACEHOLDER) ? '[text]' : '',
    prompt,
  }));
  const isFree = ({ name }: Command) => !added.some((shortcut) => shortcut.name === name);
  return [...builtIn.filter(isFree), ...added];
}
