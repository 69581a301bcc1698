import type { Readable } from 'node:stream';
import { LineSplitter, type OversizedLine } from '../../../process/lines.ts';
import { MAX_MCP_MESSAGE_BYTES } from '../../wire.ts';

const FIELD = /^(data|event|id|retry)(?:: ?|$)/;

interface EventHandlers {
  onEvent(type: string, data: string): void;
  onOversized(data: OversizedLine): void;
}

/** Where a stream got to, for taking it up again. */
export interface Position {
  lastEventId?: string;
  retryMs?: number;
}

/**
 * Reads server-sent events until the stream ends or breaks. The usual parsers give up the whole
 * stream at an event that is too large, and with it every other call that the stream carries.
 */
export async function readEvents(
  body: Readable,
  position: Position,
  handlers: EventHandlers,
): Promise<void> {
  let type = 'message';
  let lines: string[] = [];
  let bytes = 0;
  let { lastEventId } = position;

  const dispatch = () => {
    position.lastEventId = lastEventId;
    if (bytes > MAX_MCP_MESSAGE_BYTES) handlers.onOversized({ head: '', tail: '', bytes });
    else if (bytes > 0) handlers.onEvent(type, lines.join('\n'));
    [type, lines, bytes] = ['message', [], 0];
  };
  const splitter = new LineSplitter({
    maxBytes: MAX_MCP_MESSAGE_BYTES,
    onOversized: (line) => handlers.onOversized({ ...line, head: line.head.replace(FIELD, '') }),
    onLine(line) {
      if (line === '') return dispatch();
      const [prefix = '', field] = FIELD.exec(line) ?? [];
      const value = line.slice(prefix.length);
      if (field === 'event') type = value || 'message';
      if (field === 'id') lastEventId = value;
      if (field === 'retry' && /^\d+$/.test(value)) position.retryMs = Number(value);
      if (field === 'data') {
        bytes += value.length + 1;
        if (bytes <= MAX_MCP_MESSAGE_BYTES) lines.push(value);
      }
    },
  });

  if (body.destroyed) return;
  body.on('data', (chunk: Buffer) => splitter.push(chunk));
  await new Promise((resolve) => body.on('close', resolve));
}
