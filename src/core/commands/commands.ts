// Slash commands: one catalogue for every channel, handled before any model. Only a person's
// message comes through here, so no follow-up, automation or tool call can run one.

import type { LiveConfig } from '../../config/live.ts';
import type { Command, CommandReply } from '../../protocol/commands.ts';
import { ERROR_STATUS, GaryxError } from '../../protocol/errors.ts';
import { COMPACT } from '../../protocol/offers.ts';
import type { Run } from '../../protocol/runs.ts';
import {
  ARGUMENTS_PLACEHOLDER,
  BUILT_IN_COMMANDS,
  type BuiltInCommand,
  catalogueOf,
  isBuiltIn,
  parseCommand,
  takesArguments,
} from '../../protocol/slash-commands.ts';
import type { Thread } from '../../protocol/threads.ts';
import type { Journal } from '../journal/journal.ts';
import { receiptFor } from '../journal/receipts.ts';
import { requireThread } from '../runs/queue.ts';
import type { Message } from '../runs/runs.ts';
import type { CommandDependencies } from './call.ts';
import { HANDLERS } from './handlers.ts';
import { requireAllowed } from './standing.ts';

const CUT_OFF =
  'This command was received before, and not done again. /status shows where things stand.';

interface Dependencies extends CommandDependencies {
  journal: Journal;
  config: LiveConfig;
}

export class Commands {
  constructor(private readonly deps: Dependencies) {}

  list(): Command[] {
    return catalogueOf(this.deps.config.current.commands);
  }

  /** Answers a person's message if it is a built-in command, and else submits it. */
  async receive(threadId: string, message: Message): Promise<Run | CommandReply> {
    const { threads, runs, config } = this.deps;
    const { name, args } = commandIn(message);
    if (message.standing?.bounds) await this.#requireAllowed(threadId, message);

    const shortcut = config.current.commands.find((command) => command.name === name);
    if (shortcut) return runs.send(threadId, { ...message, text: expand(shortcut.prompt, args) });
    if (name === 'steer' && (args || message.files.length > 0)) {
      return runs.send(threadId, { ...message, text: args, steer: true });
    }

    // With files it is a caption: a command would drop them.
    if (isBuiltIn(name) && message.files.length === 0) {
      const thread = await threads.get(threadId);
      const answered = (reply: string) => ({ reply, thread_id: threadId });
      if (!takesArguments(name, args)) return answered(strayText(name));
      if (name === COMPACT) {
        const refusal = await this.#whyNotCompact(thread);
        return refusal ? answered(refusal) : runs.send(threadId, message, name);
      }
      const call = { thread, args, message, catalogue: this.list() };
      return this.#atMostOnce(threadId, message, async () => {
        const answer = await HANDLERS[name](call, this.deps).catch(asReply);
        return typeof answer === 'string' ? answered(answer) : answer;
      });
    }

    // Only the CLI knows whether this is one of its own.
    return runs.send(threadId, message, name && !isBuiltIn(name) ? name : undefined);
  }

  async #whyNotCompact(thread: Thread): Promise<string | undefined> {
    const { offers, store } = this.deps;
    // If the CLI cannot be asked, the run will say what is wrong.
    const offer = await offers.of(thread).catch(() => undefined);
    if (offer && !offer.commands.some(({ name }) => name === COMPACT)) {
      return `${thread.agent_id} cannot be asked to compact. /newthread starts afresh.`;
    }
    const { session, status } = await requireThread(store, thread.thread_id);
    return !session && status === 'idle' ? 'There is nothing to compact yet.' : undefined;
  }

  /** What goes to the agent is judged as a message, whatever command it starts with. */
  async #requireAllowed(threadId: string, message: Message): Promise<void> {
    const { threads, config } = this.deps;
    const { standing, files } = message;
    const command = commandIn(message);
    const isShortcut = config.current.commands.some(({ name }) => name === command.name);
    const isCommand = files.length === 0 && !isShortcut;
    await requireAllowed(standing, await threads.get(threadId), isCommand ? command : undefined);
  }

  /** A repeated /approve would allow the next call, unseen. So its key is stored before it acts. */
  async #atMostOnce(threadId: string, message: Message, act: () => Promise<CommandReply>) {
    const { journal } = this.deps;
    if (message.idempotencyKey === null) return act();
    // A chat's command may bind it to another thread, so its keys are the account's.
    const scope = message.replyTo?.account ?? threadId;
    const receipt = receiptFor<CommandReply>(scope, message.idempotencyKey, message.text);

    const earlier = await journal.commit(async (tx) => {
      const earlier = await receipt.find(tx);
      if (!earlier) await receipt.save(tx, { reply: CUT_OFF, thread_id: threadId });
      return earlier;
    });
    if (earlier) return earlier;
    const reply = await act();
    await journal.commit((tx) => receipt.save(tx, reply));
    return reply;
  }
}

function commandIn({ text, asText }: Message) {
  return parseCommand(asText ? '' : text);
}

function strayText(name: BuiltInCommand): string {
  const form = `/${name} ${BUILT_IN_COMMANDS[name].arguments}`.trim();
  return (
    `Nothing was done, since that is not how the command is written: ${form}\n` +
    'To send the text to the agent, put any word before the slash.'
  );
}

/** To the person who typed it, a command that cannot be done has an answer like any other. */
function asReply(error: unknown): string {
  if (error instanceof GaryxError && ERROR_STATUS[error.code] < 500) return error.message;
  throw error;
}

/** Text that the prompt has no place for follows it, so that none is lost. */
function expand(prompt: string, args: string): string {
  if (prompt.includes(ARGUMENTS_PLACEHOLDER))
    return prompt.split(ARGUMENTS_PLACEHOLDER).join(args).trim();
  return args ? `${prompt}\n\n${args}` : prompt;
}
