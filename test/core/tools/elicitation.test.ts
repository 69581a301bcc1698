import { expect, test } from 'vitest';
import { elicit } from '../../../src/core/tools/approvals/elicitation.ts';

/** Puts a form to a person who gives `reply`, and gives what they saw and what the server gets. */
async function fillIn(params, reply) {
  const seen = [];
  const askPerson = async ({ questions }) => {
    seen.push(...questions);
    return reply;
  };
  const result = await elicit(askPerson, { callId: 'c', server: 'shop', params });
  return { seen, result };
}

const form = (properties, required = []) => ({
  message: 'Your order',
  requestedSchema: { type: 'object', properties, required },
});

test("each field is a question, and its answer goes back in the field's own type", async () => {
  const sizes = [
    { const: 's', title: 'Small' },
    { const: 'l', title: 'Large' },
  ];
  const order = form(
    {
      size: { type: 'string', title: 'Size', oneOf: sizes },
      gift: { type: 'boolean' },
      count: { type: 'integer', minimum: 1 },
      extras: { type: 'array', items: { enum: ['card', 'bow'] }, maxItems: 2 },
      speed: { type: 'string', default: 'slow' },
      note: { type: 'string' },
    },
    ['size', 'gift', 'count'],
  );
  const answers = {
    size: ['Large'],
    gift: ['No'],
    count: ['3'],
    extras: ['bow'],
    speed: [],
    note: [],
  };
  const { seen, result } = await fillIn(order, { status: 'allowed', answers });
  expect(seen).toMatchObject([
    {
      text: 'Your order\nSize',
      choices: [{ label: 'Small' }, { label: 'Large' }],
      optional: false,
    },
    { choices: [{ label: 'Yes' }, { label: 'No' }], free_answer: null },
    { free_answer: { type: 'integer', minimum: 1 } },
    { multiple: true, count: { maximum: 2 } },
    { text: 'speed (if skipped: slow)', optional: true },
    { optional: true },
  ]);
  expect(result).toEqual({
    action: 'accept',
    content: { size: 'l', gift: false, count: 3, extras: ['bow'], speed: 'slow' },
  });
});

test('a page to visit is shown by its address, and confirmed without content', async () => {
  const params = { mode: 'url', message: 'Sign in', url: 'https://shop.example/login' };
  const answers = { confirmation: ['Done'] };
  const { seen, result } = await fillIn(params, { status: 'allowed', answers });
  expect(seen[0].text).toContain(params.url);
  expect(result).toEqual({ action: 'accept' });
});

test.each([
  ['denied', 'decline'],
  ['expired', 'cancel'],
  ['allowed', 'cancel'],
])('a form that is %s without answers is a %s', async (status, action) => {
  const { result } = await fillIn(form({ name: { type: 'string' } }), { status, silence: '' });
  expect(result).toEqual({ action });
});

test('a form that MCP does not define is put to nobody', async () => {
  expect(await fillIn(form({ address: { type: 'object' } }))).toEqual({ seen: [] });
});
