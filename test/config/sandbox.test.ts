import { expect, test } from 'vitest';
import { scratchDir } from '../support/scratch.ts';
import { load } from './scratch.ts';

const DEFAULTS = { hosts: [], unknown_hosts: 'ask', read: [], write: [], env: [] };
const loaded = (file, env = {}) => load(JSON.stringify(file), env);

test('no agent is sandboxed unless a key says so', () => {
  expect(Object.values(loaded({}).current.agents).filter((one) => one.sandbox)).toEqual([]);
});

test("the gateway's sandbox is that of every agent without a key of its own", () => {
  const { agents } = loaded({
    gateway: { sandbox: { hosts: ['a.example'] } },
    agents: { codex: { sandbox: false }, gemini: { sandbox: true } },
  }).current;
  expect(agents.claude.sandbox).toEqual({ ...DEFAULTS, hosts: ['a.example'] });
  expect(agents.opencode.sandbox).toEqual(agents.claude.sandbox);
  expect(agents.codex.sandbox).toBe(false);
  expect(agents.gemini.sandbox).toEqual(DEFAULTS);
});

test("a sandbox's paths and switch take ~ and variables", () => {
  const sandbox = { read: ['~/docs'], write: ['${OUT}'] };
  const HOME = scratchDir();
  const { agents, mcp_servers } = loaded(
    { agents: { claude: { sandbox: '${ON}' } }, mcp_servers: { a: { command: 'a', sandbox } } },
    { HOME, OUT: '/srv/out', ON: 'true' },
  ).current;
  expect(agents.claude.sandbox).toEqual(DEFAULTS);
  expect(mcp_servers.a.sandbox).toMatchObject({ read: [`${HOME}/docs`], write: ['/srv/out'] });
});

test.each([
  ['yes', 'gateway.sandbox (line 1): must be true, false or an object'],
  [{ read: '~/docs' }, 'gateway.sandbox.read (line 1): must be a list'],
  [{ env: ['CI=1'] }, 'gateway.sandbox.env[0] (line 1): must be the name of a variable'],
])('a sandbox of %j refuses the file, and is never taken for off', (sandbox, message) => {
  expect(() => loaded({ gateway: { sandbox } })).toThrow(message);
});

test('a misspelt key of a sandbox is pointed out', () => {
  expect(loaded({ gateway: { sandbox: { host: [] } } }).status.warnings).toEqual([
    'gateway.sandbox.host (line 1): unknown key, ignored. Did you mean "hosts"?',
  ]);
});
