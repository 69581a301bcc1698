import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import type { Delivery, GaryxClient } from '../../client/index.ts';
import { connect } from '../shared/connect.ts';
import { threadOption } from '../shared/ids.ts';
import { readMessage } from '../shared/message.ts';
import { collect, wholeNumber } from '../shared/options.ts';
import { JSON_OPTION, type JsonFlag, note, printJson } from '../shared/output.ts';

const POLL_MS = 200;

interface Flags extends JsonFlag {
  account?: string;
  chat?: string;
  threadId?: string;
  file?: string[];
  timeout: number;
  wait: boolean;
}

export function addMessageCommand(program: Command): void {
  program
    .command('message')
    .description('send text or files to a chat, without a run')
    .argument('[text...]', 'Markdown; read from stdin if there is none and no file')
    .option('--bot, --account <account>', 'such as telegram:main, if there are several')
    .option('--chat <id>', 'the chat, if the account has several')
    .option('--thread, --thread-id <thread>', "this thread's chat, in place of those two")
    .option('--file <path>', 'send a file or an image; repeat it for more', collect)
    .option('--timeout <seconds>', 'how long to wait for it to be sent', wholeNumber(), 60)
    .option('--no-wait', 'return once it is in the outbox')
    .option(...JSON_OPTION)
    .action(send);
}

async function send(words: string[], flags: Flags): Promise<void> {
  const { account, chat, file = [] } = flags;
  const client = connect();
  const thread_id = await threadOption(client, flags);
  const isFilesOnly = words.length === 0 && file.length > 0;
  const { text, attachments } = await readMessage(isFilesOnly ? [''] : words, file);
  const queued = await client.channels.send({ account, chat, thread_id, text, attachments });

  const deadline = Date.now() + (flags.wait ? flags.timeout * 1000 : 0);
  const deliveries = await Promise.all(
    queued.deliveries.map((one) => outcome(client, one, deadline)),
  );
  if (flags.json) printJson({ deliveries });
  else for (const line of new Set(deliveries.map(describe))) note(line);
  if (flags.wait && deliveries.some(({ status }) => status !== 'sent')) process.exitCode = 1;
}

async function outcome(client: GaryxClient, queued: Delivery, deadline: number): Promise<Delivery> {
  let delivery = queued;
  while (['pending', 'sending'].includes(delivery.status) && Date.now() < deadline) {
    await sleep(POLL_MS);
    delivery = await client.channels.delivery(queued.delivery_id);
  }
  return delivery;
}

function describe({ account, chat, status, error }: Delivery): string {
  const place = `${account} chat ${chat}`;
  if (status === 'sent') return `Sent to ${place}.`;
  if (status === 'failed') return `Not sent to ${place}. ${error}`;
  if (status === 'unknown') return `It may or may not have reached ${place}. ${error}`;
  return `In the outbox for ${place}; the gateway will keep trying. ${error ?? ''}`.trim();
}
