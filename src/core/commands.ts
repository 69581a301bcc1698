// Slash commands: one catalogue for every channel, handled before any model. Only a person's
// message comes through here, so no follow-up, automation or tool call can run one.

import type { LiveConfig } from '../config/live.ts';
import {
  ARGUMENTS_PLACEHOLDER,
  BUILT_IN_COMMANDS,
  type BuiltInCommand,
  type Command,
  type CommandReply,
  catalogueOf,
} from '../protocol/commands.ts';
import { ERROR_STATUS, GaryxError } from '../protocol/errors.ts';
import type { Run } from '../protocol/runs.ts';
import { type CommandDependencies, HANDLERS } from './command-handlers.ts';
import type { Message } from './runs.ts';

/** A path such as /status/page does not match, and so goes to the agent. */
const SLASH_COMMAND = /^\/([\w-]+)(?:\s+(.*))?$/s;

export class Commands {
  constructor(private readonly deps: CommandDependencies & { config: LiveConfig }) {}

  list(): Command[] {
    return catalogueOf(this.deps.config.current.commands);
  }

  /** Answers a person's message if it is a built-in command, and else submits it. */
  async receive(threadId: string, message: Message): Promise<Run | CommandReply> {
    const { threads, runs, config } = this.deps;
    const [, typed = '', args = ''] = SLASH_COMMAND.exec(message.text.trim()) ?? [];
    const name = typed.toLowerCase();

    // With files it is a caption: a command would drop them.
    if (isBuiltIn(name) && message.files.length === 0) {
      const thread = await threads.get(threadId);
      const call = { thread, args, message, catalogue: this.list() };
      const answer = await HANDLERS[name](call, this.deps).catch(asReply);
      return typeof answer === 'string' ? { reply: answer, thread_id: threadId } : answer;
    }

    const shortcut = config.current.commands.find((command) => command.name === name);
    return runs.send(
      threadId,
      shortcut ? { ...message, text: expand(shortcut.prompt, args) } : message,
    );
  }
}

/** To the person who typed it, a command that cannot be done has an answer like any other. */
function asReply(error: unknown): string {
  if (error instanceof GaryxError && ERROR_STATUS[error.code] < 500) return error.message;
  throw error;
}

function isBuiltIn(name: string): name is BuiltInCommand {
  return Object.hasOwn(BUILT_IN_COMMANDS, name);
}

/** Text that the prompt has no place for follows it, so that none is lost. */
function expand(prompt: string, args: string): string {
  if (prompt.includes(ARGUMENTS_PLACEHOLDER))
    return prompt.split(ARGUMENTS_PLACEHOLDER).join(args).trim();
  return args ? `${prompt}\n\n${args}` : prompt;
}
