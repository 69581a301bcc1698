import { expect, test } from 'vitest';
import { load } from './scratch.ts';

const channels = { telegram: { accounts: { main: { config: { token: '1:made-up' } } } } };
const withTargets = (...notify) => load({ gateway: { notify }, channels });

test.each([
  [{ account: 'telegram:main' }, 'either an account and a chat, or a url'],
  [{ url: 'http://127.0.0.1:1', chat: '1' }, 'either an account and a chat, or a url'],
  [{ url: 'ntfy.example/topic' }, 'starts with http'],
  [{ url: 'http://127.0.0.1:1', on: ['faild'] }, 'Did you mean "failed"'],
])('the target %j is refused', (target, message) => {
  expect(() => withTargets(target)).toThrow(message);
});

test('a chat that could never be told costs only itself, and an id may be a number', () => {
  const { current, status } = withTargets(
    { account: 'telegram:mian', chat: '1' },
    { account: 'telegram:main', chat: 'Ann Smith' },
    { account: 'telegram:main', chat: -100123 },
  );
  expect(current.gateway.notify).toEqual([{ account: 'telegram:main', chat: '-100123' }]);
  expect(status.warnings).toEqual([
    expect.stringContaining('Did you mean "telegram:main"'),
    expect.stringContaining("a chat's id on Telegram"),
  ]);
});

test("a URL's key and its headers are secrets", () => {
  const [key, token] = ['k3y9a8b7c6d5e4f3a2b1', 'made-up-token-1'];
  const headers = { Authorization: `Bearer ${token}` };
  const { redactor } = withTargets({ url: `http://127.0.0.1:1/hooks/${key}`, headers });
  expect(redactor.text(`${key} ${token}`)).not.toMatch(/k3y|made-up/);
});

test('a fallback that is no other agent is warned of', () => {
  const agents = { claude: { fallback_agent: 'codx' }, codex: { fallback_agent: 'codex' } };
  expect(load({ agents }).status.warnings).toEqual([
    expect.stringContaining('Did you mean "codex"'),
    expect.stringContaining('no other agent "codex"'),
  ]);
});
