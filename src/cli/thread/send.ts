import { createInterface } from 'node:readline';
import type { Command } from 'commander';
import type { GaryxClient, LiveEvent, SendMessage, Thread } from '../../client/index.ts';
import { GaryxError } from '../../protocol/errors.ts';
import { isBuiltIn, parseCommand } from '../../protocol/slash-commands.ts';
import { connect } from '../shared/connect.ts';
import { reportFailure } from '../shared/failure.ts';
import { openFeed } from '../shared/feed.ts';
import { guardCommand } from '../shared/in-a-run.ts';
import { readMessage } from '../shared/message.ts';
import {
  findOrCreateThread,
  type NewThreadFlags,
  withNewThreadOptions,
} from '../shared/new-thread.ts';
import { collect, wholeNumber } from '../shared/options.ts';
import {
  hasTerminal,
  type JsonFlag,
  note,
  outputClosed,
  printData,
  printJson,
} from '../shared/output.ts';
import { Questions } from '../shared/questions.ts';
import { ReplyPrinter } from '../shared/reply-printer.ts';
import { EXIT_ON_CTRL_C, onSignals } from '../shared/signals.ts';

interface SendFlags extends NewThreadFlags, JsonFlag {
  file?: string[];
  steer?: boolean;
  wait: boolean;
  timeout?: number;
}

const MAX_TIMEOUT_SECONDS = 7 * 24 * 3600;

export function addSendCommand(thread: Command): void {
  const command = thread
    .command('send')
    .description('send a message and stream the reply; Ctrl-C interrupts its run')
    .argument('<thread>', 'a thread id, with or without the word `thread` before it, or `new`')
    .argument('[message...]', 'the text; read from stdin when left out')
    .option('--file <path>', 'attach a file or an image; repeat it for more', collect)
    .option('--steer', 'join the running turn if the agent can, rather than queue behind it')
    .option('--no-wait', "print the run's id once the message is stored, and exit")
    .option(
      '--timeout <seconds>',
      'stop waiting after this long; the run goes on',
      wholeNumber(MAX_TIMEOUT_SECONDS),
    )
    .option('--json', 'print the run as JSON, in place of the reply');
  withNewThreadOptions(command).action(send);
}

async function send(first: string, rest: string[], flags: SendFlags): Promise<void> {
  const [target, ...words] = first === 'thread' ? rest : [first, ...rest];
  if (target === undefined) {
    throw new GaryxError('invalid_request', 'Give a thread id, or `new`, after the word `thread`.');
  }
  const message = await readMessage(words, flags.file ?? []);
  if (flags.steer) message.when_busy = 'steer';

  const client = connect();
  Object.assign(message, await guardCommand(client, message.text));
  const thread = await findOrCreateThread(client, target, flags);
  if (target === 'new') note(`Created ${thread.thread_id}`);

  if (!flags.wait) {
    const sent = await client.threads.send(thread.thread_id, message);
    printData(flags, sent, () => ('reply' in sent ? sent.reply : sent.run_id));
  } else if (thread.thread_id === process.env.GARYX_THREAD_ID && process.env.GARYX_RUN_ID) {
    throw new GaryxError(
      'conflict',
      'A run cannot wait for a reply on its own thread, which comes only after it ends. Add --no-wait.',
    );
  } else {
    await sendAndWait(client, thread, message, flags);
  }
}

async function sendAndWait(
  client: GaryxClient,
  { thread_id, last_seq, status }: Thread,
  message: SendMessage,
  flags: SendFlags,
): Promise<void> {
  const printer = new ReplyPrinter();
  const waiting = new AbortController();
  const signal = AbortSignal.any([waiting.signal, outputClosed]);
  const remark = (text: string) => printer.remark(text);

  try {
    const feed = await openFeed(client, thread_id, { after_seq: last_seq, signal, remark });
    const sending = client.threads.send(thread_id, message);
    let cancelled = false;
    const interrupt = async () => {
      const sent = await sending;
      if (!('reply' in sent)) await client.threads.interrupt(thread_id, { run_id: sent.run_id });
    };
    onSignals(['SIGINT'], (count) => {
      if (count > 1) process.exit(EXIT_ON_CTRL_C);
      cancelled = true;
      interrupt().catch((error: unknown) => waiting.abort(error));
    });
    const run = await sending;
    if ('reply' in run) return printData(flags, run, ({ reply }) => reply);
    if (status !== 'idle' && run.status === 'queued') remark("Queued behind the thread's run.");
    if (flags.timeout) {
      const late = `No end after ${flags.timeout} s. The run goes on: see \`garyx thread history ${thread_id}\`.`;
      const giveUp = () => waiting.abort(new GaryxError('unavailable', late));
      setTimeout(giveUp, flags.timeout * 1000).unref();
    }

    const ask = askAtTerminal(client, thread_id, printer, signal);
    for await (const event of eventsOfRun(feed, run.run_id)) {
      if (!flags.json || !event.type.startsWith('text')) printer.show(event);
      ask(event);
      if (event.type !== 'run_ended') continue;
      if (event.status !== 'completed') process.exitCode = cancelled ? EXIT_ON_CTRL_C : 1;
      if (flags.json) printJson(await client.runs.get(run.run_id));
    }
    waiting.signal.throwIfAborted();
  } finally {
    printer.endLine();
    waiting.abort();
  }
}

/** Gives a listener for events that puts approvals to the user. Stdin is left alone until then. */
function askAtTerminal(
  client: GaryxClient,
  threadId: string,
  printer: ReplyPrinter,
  signal: AbortSignal,
) {
  const interactive = hasTerminal() && !process.stdin.readableEnded;
  const show = (text: string) => printer.remark(text, 'bold');
  const questions = new Questions({ client, interactive, show });
  const command = async (text: string) => {
    const sent = await client.threads.send(threadId, {
      text,
      ...(await guardCommand(client, text)),
    });
    if ('reply' in sent) printer.remark(sent.reply);
  };
  let isReading = false;

  return (event: LiveEvent) => {
    questions.notice(event);
    if (!questions.isAsking || isReading) return;
    isReading = true;
    createInterface({ input: process.stdin, signal }).on('line', (line) => {
      const answering = isBuiltIn(parseCommand(line).name) ? command(line) : questions.answer(line);
      if (answering) answering.catch(reportFailure);
      else questions.remind();
    });
  };
}

/** One run's events, to its end, and whatever the thread is told meanwhile. */
async function* eventsOfRun(feed: AsyncIterable<LiveEvent>, runId: string) {
  for await (const event of feed) {
    if (event.run_id !== runId && event.run_id !== null) continue;
    yield event;
    if (event.type === 'run_ended') return;
  }
}
