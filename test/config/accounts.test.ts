import { expect, test } from 'vitest';
import { load } from './scratch.ts';

const good = { config: { token: 'good-token' } };
const fileWith = (account) =>
  `{ "channels": { "discord": { "accounts": { "a": ${account}, "good": ${JSON.stringify(good)} } } } }`;

test('ids may be numbers, and the token may stand beside the other keys', () => {
  const { accounts, status } = load(fileWith('{ "token": "t", "allow_from": [12345] }'));
  expect(status.warnings).toEqual([]);
  expect(accounts.get('discord:a').settings).toMatchObject({
    allow_from: ['12345'],
    config: { token: 't' },
  });
});

test.each([
  ['{}', 'config: is missing'],
  ['"token"', 'must be an object'],
  ['{ "token": "t", "allow_from": [100000000000000101] }', 'allow_from[0]: must be text in double'],
  ['{ "token": "t", "allow_from": ["@ann"] }', "must be a user's id"],
  ['{ "token": "t", "owners": ["*"] }', "must be a user's id"],
  ['{ "token": "t", "agent_id": "clade" }', 'Did you mean "claude"?'],
])('%s costs that account alone', (account, reason) => {
  const { accounts } = load(fileWith(account));
  expect([...accounts.values()]).toMatchObject([
    { state: 'broken', reason: expect.stringContaining(reason) },
    { state: 'enabled' },
  ]);
});
