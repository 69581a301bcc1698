import { formatBytes } from '../../../base/bytes.ts';
import { stringifyLine } from '../../../base/raw-json.ts';
import { type Child, describeExit } from '../../../process/child.ts';
import { readLines } from '../../../process/lines.ts';
import { sendTogether } from '../../../system/send-together.ts';
import { MAX_MCP_MESSAGE_BYTES } from '../../wire.ts';
import { Disconnected, Failure } from '../failure.ts';
import type { Receiver, Transport } from './transport.ts';

/** A process that is exiting closes its output first, and should get to say why. */
const EXIT_WAIT_MS = 1000;
const MAX_UNREAD_BYTES = MAX_MCP_MESSAGE_BYTES;

export function stdioTransport(child: Child, receiver: Receiver): Transport {
  readLines(child.stdout, {
    maxBytes: MAX_MCP_MESSAGE_BYTES,
    onLine: (line) => receiver.onMessage(line),
    onOversized: (line) => receiver.onOversized(line),
  });
  child.stdout.on('end', () => setTimeout(() => void child.stop(), EXIT_WAIT_MS).unref());
  void child.exited.then((exit) => receiver.onClose(new Failure(describeExit(exit), 'unknown')));

  return {
    send: (message) =>
      new Promise((resolve, reject) => {
        if (child.stdin.writableLength > MAX_UNREAD_BYTES) {
          const waiting = formatBytes(MAX_UNREAD_BYTES);
          return reject(new Failure(`is not reading its input, of which ${waiting} are waiting`));
        }
        // Calls that one commit lets go share one write, and wake the server once.
        sendTogether(child.stdin);
        child.stdin.write(`${stringifyLine(message)}\n`, (error) => {
          if (!error) return resolve();
          void child.stop();
          reject(new Disconnected('stopped reading its input'));
        });
      }),
    async close() {
      await child.stop();
    },
  };
}
