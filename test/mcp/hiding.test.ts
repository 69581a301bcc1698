import { expect, test } from 'vitest';
import { RawJson, stringifyJson } from '../../src/base/raw-json.ts';
import { HIDDEN_FROM_AGENT } from '../../src/base/redactor/markers.ts';
import { Redactor, STEP_LENGTH } from '../../src/base/redactor/redactor.ts';
import { resultForAgent } from '../../src/mcp/upstream/hiding.ts';

test('a long result loses its secrets and nothing else, while other work goes on', async () => {
  const redactor = new Redactor();
  redactor.add('canary-1234');
  const resultWith = (secret) => ({
    content: new RawJson(`["${'x'.repeat(2 * STEP_LENGTH)}", "${secret}"]`),
    message: secret,
  });
  const order = [];
  setImmediate(() => order.push('other work'));
  const hidden = await resultForAgent('tools/call', resultWith('canary-1234'), redactor);
  expect(order).toEqual(['other work']);
  expect(stringifyJson(hidden) === stringifyJson(resultWith(HIDDEN_FROM_AGENT))).toBe(true);
});
