import { PassThrough } from 'node:stream';
import { setImmediate as nextLoopTurn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { readBody } from '../../src/net/bodies/read.ts';

function begin(length) {
  const request = Object.assign(new PassThrough(), { headers: { 'content-length': `${length}` } });
  return { request, body: readBody(request, { maxBytes: 100 }) };
}

test('a small body that comes a byte at a time does not keep a buffer for each', async () => {
  const { request, body } = begin(3);
  // A reader that kept the chunks would have three times the last letter.
  const chunk = Buffer.alloc(1);
  for (const letter of 'abc') {
    request.write(chunk.fill(letter));
    await nextLoopTurn();
  }
  request.end();
  expect((await body).bytes.toString()).toBe('abc');
});

test('a small body that is cut off is refused', async () => {
  const { request, body } = begin(3);
  request.write('a');
  request.destroy(new Error('aborted'));
  await expect(body).rejects.toThrow('cut off');
});
