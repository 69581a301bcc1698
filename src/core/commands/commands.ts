// Slash commands: one catalogue for every channel, handled before any model. Only a person's
// message comes through here, so no follow-up, automation or tool call can run one.

import type { LiveConfig } from '../../config/live.ts';
import type { Command, CommandReply } from '../../protocol/commands.ts';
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
import { receiptFor } from '../journal/receipts.ts';
import { requireThread } from '../runs/queue.ts';
import type { Message } from '../runs/runs.ts';
import { type CommandDependencies, isRefusal } from './call.ts';
import { HANDLERS } from './handlers.ts';
import { requireAllowed } from './standing.ts';

const CUT_OFF =
  'This command was received before, and not done again. /status shows where things stand.';

interface Dependencies extends CommandDependencies {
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
    const { text, asText, files, standing } = message;
    const { name, args } = parseCommand(asText ? '' : text);
    const shortcut = config.current.commands.find((command) => command.name === name);
    // With files it is a caption, since a command would drop them.
    const mayBeCommand = !shortcut && files.length === 0;
    if (standing?.bounds) {
      // What goes to the agent is judged as a message, whatever command it starts with.
      const command = mayBeCommand ? { name, args } : undefined;
      await requireAllowed(standing, await threads.get(threadId), command);
    }

    if (shortcut) return runs.send(threadId, { ...message, text: expand(shortcut.prompt, args) });
    if (name === 'steer' && (args || files.length > 0)) {
      return runs.send(threadId, { ...message, text: args, steer: true });
    }
    // Only the CLI knows whether any other name is one of its own commands.
    if (!isBuiltIn(name)) return runs.send(threadId, message, name || undefined);
    if (!mayBeCommand) return runs.send(threadId, message);
    return this.#carryOut(name, args, await threads.get(threadId), message);
  }

  async #carryOut(name: BuiltInCommand, args: string, thread: Thread, message: Message) {
    const { thread_id } = thread;
    const answered = (reply: string) => ({ reply, thread_id });
    if (!takesArguments(name, args)) return answered(strayText(name));
    if (name === COMPACT) {
      const refusal = await this.#whyNotCompact(thread);
      return refusal ? answered(refusal) : this.deps.runs.send(thread_id, message, name);
    }
    const call = { thread, args, message, catalogue: this.list() };
    return this.#atMostOnce(thread_id, message, async () => {
      const answer = await HANDLERS[name](call, this.deps).catch(asReply);
      return typeof answer === 'string' ? answered(answer) : answer;
    });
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

function strayText(name: BuiltInCommand): string {
  const form = `/${name} ${BUILT_IN_COMMANDS[name].arguments}`.trim();
  return (
    `Nothing was done, since that is not how the command is written: ${form}\n` +
    'To send the text to the agent, put any word before the slash.'
  );
}

/** To the person who typed it, a command that cannot be done has an answer like any other. */
function asReply(error: unknown): string {
  if (isRefusal(error)) return error.message;
  throw error;
}

/** Text that the prompt has no place for follows it, so that none is lost. */
function expand(prompt: string, args: string): string {
  if (prompt.includes(ARGUMENTS_PLACEHOLDER)) {
    return prompt.split(ARGUMENTS_PLACEHOLDER).join(args).trim();
  }
  return args ? `${prompt}\n\n${args}` : prompt;
}
