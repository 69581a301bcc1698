// Our reader of servers' event streams, against the parser that the MCP SDK uses.
import { Readable } from 'node:stream';
import { createParser } from 'eventsource-parser';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readEvents } from '../../src/mcp/upstream/transports/events.ts';
import { fuzzing, TIMEOUT_MS } from './settings.ts';

const value = fc.string({ unit: fc.constantFrom(...'a: {}é\u2028', '🙂'), maxLength: 6 });
const field = fc.constantFrom(
  'data:',
  'data: ',
  'event: ',
  'id: ',
  'retry: ',
  ':',
  'other: ',
  'data',
);
const line = fc.oneof(
  fc.constant(''),
  fc.tuple(field, value).map((parts) => parts.join('')),
);

test('any stream, cut anywhere, gives the same events', { timeout: TIMEOUT_MS }, async () => {
  const property = fc.asyncProperty(
    fc.array(line, { size: 'medium' }),
    fc.constantFrom('\n', '\r\n'),
    fc.integer({ min: 1, max: 20 }),
    async (lines, ending, size) => {
      const stream = lines.map((text) => text + ending).join('');
      const expected = [];
      createParser({ onEvent: ({ event = 'message', data }) => expected.push([event, data]) }).feed(
        stream,
      );

      const bytes = Buffer.from(stream);
      const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, n) =>
        bytes.subarray(n * size, (n + 1) * size),
      );
      const found = [];
      await readEvents(Readable.from(chunks), {}, { onEvent: (...event) => found.push(event) });
      expect(found).toEqual(expected);
    },
  );
  await fc.assert(property, fuzzing(500));
});
