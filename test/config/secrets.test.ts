import { describe, expect, test } from 'vitest';
import { load, scratchHome } from './scratch.ts';

const url = 'https://mcp.example.com/mcp';
const CANARY = 'canary-in-the-mine';
const RANDOM = 'q7Zp2LmX9vTt4Rk8Wc1N';
const server = (entry) => ({ mcp_servers: { s: entry } });
const stdio = (entry) => server({ command: 'a', ...entry });

/** Each place that can hold a secret, given how the secret is written there. */
const PLACES = {
  'the admin token': (text) => ({ gateway: { auth_token: text } }),
  'the search key': (text) => ({ gateway: { search: { api_key: text } } }),
  'the database URL': (text) => ({ gateway: { database_url: `postgres://me:${text}@db/garyx` } }),
  'a bot token': (text) => ({
    channels: { telegram: { accounts: { a: { config: { token: text } } } } },
  }),
  'a bearer header': (text) => server({ url, headers: { Authorization: `Bearer ${text}` } }),
  'any other header': (text) => server({ url, headers: { 'X-Custom': text } }),
  "a URL's password": (text) => server({ url: `https://me:${text}@mcp.example.com` }),
  "a URL's query": (text) => server({ url: `${url}?a=1&apiKey=${text}` }),
  'an OAuth client': (text) => server({ url, oauth: { client_secret: text } }),
  'a variable': (text) => stdio({ env: { GITHUB_PERSONAL_ACCESS_TOKEN: text } }),
  'a connection string': (text) => stdio({ env: { DB: `Server=db;Password=${text};` } }),
  'JSON in a variable': (text) =>
    stdio({ env: { HEADERS: `{"Authorization": "Bearer ${text}"}` } }),
  'an option': (text) => stdio({ args: ['--api-key', text] }),
  'an option with =': (text) => stdio({ args: [`--token=${text}`] }),
  'a header as an option': (text) => stdio({ args: ['--header', `Authorization: Bearer ${text}`] }),
  'a shell script': (text) =>
    stdio({ args: ['-c', `serve -H 'Authorization: Bearer ${text}' now`] }),
  "docker's -e": (text) => stdio({ args: ['-e', `API_SECRET=${text}`] }),
  'a disabled server': (text) => stdio({ env: { TOKEN: text }, enabled: false }),
  'a broken server': (text) => stdio({ env: { TOKEN: text }, scope: 'wrong' }),
};

describe.each(Object.entries(PLACES))('a secret in %s', (_name, place) => {
  test.each([CANARY, '${VALUE}'])('written as %s is redacted and withheld', (text) => {
    const config = load(place(text), { VALUE: CANARY, ALIAS: `Bearer ${CANARY}`, EDITOR: 'vi' });
    expect(config.redactor.text(`<${CANARY}>`)).toBe('<[redacted]>');
    expect(Object.keys(config.agentEnvironment('command'))).toEqual(['HOME', 'EDITOR']);
  });
});

test("the command line's own token is withheld, though no config names it", () => {
  const config = load({}, { GARYX_URL: 'http://127.0.0.1:31337', GARYX_TOKEN: CANARY });
  expect(Object.keys(config.agentEnvironment('claude_code'))).toEqual(['HOME']);
});

test.each([
  [server({ url, bearer_token_env: 'VALUE' }), CANARY],
  [stdio({ env: { ANYTHING: '${VALUE}' } }), CANARY],
  [stdio({ args: ['${MY_TOKEN}'] }), CANARY],
  [stdio({ args: [RANDOM] }), RANDOM],
  [stdio({ env: { AUTH_HEADER: RANDOM } }), RANDOM],
  [server({ url: `https://mcp.example.com?k=${RANDOM}` }), RANDOM],
  [server({ url: `https://mcp.example.com/s/${RANDOM}/mcp` }), RANDOM],
  [server({ url: 'https://me:p%40ssw0rd!@mcp.example.com' }), 'p@ssw0rd!'],
  [server({ url: 'https://me:passw0rd@mcp.example.com' }), btoa('me:passw0rd')],
  [stdio({ env: { AWS_SECRET_ACCESS_KEY: `/${RANDOM}+${RANDOM}` } }), `/${RANDOM}+${RANDOM}`],
])('%j holds a secret', (file, secret) => {
  expect(load(file, { VALUE: CANARY, MY_TOKEN: CANARY }).redactor.text(secret)).toBe('[redacted]');
});

test.each([
  ['NODE_ENV', 'production'],
  ['TARGET', 'production'],
  ['AUTH_MODE', 'interactive'],
  ['AUTH', 'interactive'],
  ['JIRA_PROJECT_KEY', 'PLATFORM'],
  ['MAX_TOKENS', '100000000'],
  ['AWS_REGION', 'eu-central-1'],
  ['PROJECT', 'acme-web-shop'],
  ['PAGE_ID', '1f3a5c7e-9b2d-4f60-8a1c-3e5f7a9b2d4f'],
  ['DATA', '/srv/notes-2026/data'],
  ['GOOGLE_APPLICATION_CREDENTIALS', '/etc/keys/service.json'],
  ['AUTH_SERVER', 'https://login.example.com/oauth2/v1?tenant=example-org'],
  ['POSTGRES_PASSWORD', 'postgres'],
  ['DATABASE_URL', 'postgres://postgres:postgres@localhost:5432/shop_development'],
])('%s=%s is no secret', (name, value) => {
  const file = {
    mcp_servers: {
      literal: { command: 'a', env: { [name]: value } },
      passed: { command: 'a', env: { [name]: `\${${name}}` } },
    },
  };
  const config = load(file, { [name]: value });
  expect(config.redactor.text(value)).toBe(value);
  expect(config.agentEnvironment('command')[name]).toBe(value);
});

test('plain arguments and headers are no secrets', () => {
  const args = [
    '-y',
    '@modelcontextprotocol/server-filesystem@2026.1.14',
    '--no-auth',
    'documents',
    'mcp-server-postgres16',
  ];
  const headers = {
    Accept: 'application/json',
    'Notion-Version': '2022-06-28',
    'X-Features': 'repos,issues',
  };
  const { redactor } = load({ mcp_servers: { a: { command: 'npx', args }, b: { url, headers } } });
  const everything = [...args, ...Object.values(headers), url].join(' ');
  expect(redactor.text(everything)).toBe(everything);
});

test('prose and the names of unset variables are no secrets', () => {
  const prose = 'The key: understanding. Teach basic programming';
  const { redactor } = load({
    channels: { telegram: { system_prompt: prose, name: 'For basic programming' } },
    ...server({ url, headers: { Authorization: 'Bearer ${input:wiki-token}' } }),
  });
  expect(redactor.text(`${prose} \${input:wiki-token}`)).not.toContain('[redacted]');
});

describe("an agent's environment", () => {
  test('loses a secret too short to redact, and no variable that merely equals it', () => {
    const config = load(stdio({ env: { PASSWORD: '${PIN}' } }), { PIN: '1', SHLVL: '1' });
    expect(Object.keys(config.agentEnvironment('command'))).toEqual(['HOME', 'SHLVL']);
  });

  test.each(['bookshop', 'my-shop-1'])('loses the password %s only as a credential', (word) => {
    const url = `postgresql://${word}:${word}@localhost/${word}`;
    const env = { VIRTUAL_ENV: `/srv/${word}/.venv`, PGUSER: word, PGPASSWORD: word, DB: url };
    const config = load(stdio({ args: [url] }), env);
    expect(Object.keys(config.agentEnvironment('command'))).toEqual([
      'HOME',
      'VIRTUAL_ENV',
      'PGUSER',
    ]);
    expect(config.redactor.text(url)).toBe(`postgresql://${word}:[redacted]@localhost/${word}`);
  });

  test.each(['LICENSE_KEY', 'DB_PASSWORD_PROD', 'KEY'])('loses a word that is the %s', (name) => {
    const env = { [name]: 'sunflower' };
    const config = load(stdio({ env }), env);
    expect(config.agentEnvironment('command')).not.toHaveProperty(name);
    expect(config.redactor.json(env)).toEqual({ [name]: '[redacted]' });
  });

  test('keeps ordinary variables, whatever the config does with them', () => {
    const env = { PATH: '/usr/bin:/bin', USER: 'someone-1' };
    const config = load(stdio({ env: { PATH: '${PATH}', TOKEN: '${USER}', KEY: '${HOME}' } }), env);
    expect(config.agentEnvironment('command')).toEqual(config.env);
  });

  test("keeps a provider's own credentials for that provider alone", () => {
    const env = { GEMINI_API_KEY: 'canary-gemini', ANTHROPIC_API_KEY: 'canary-claude' };
    const config = load(stdio({ env: { ANTHROPIC_API_KEY: '${ANTHROPIC_API_KEY}' } }), env);
    const names = (provider) => Object.keys(config.agentEnvironment(provider));
    expect(names('gemini_cli')).toEqual(['HOME', 'GEMINI_API_KEY']);
    expect(names('claude_code')).toEqual(['HOME', 'ANTHROPIC_API_KEY']);
    expect(names('codex_app_server')).toEqual(['HOME']);
    expect(config.redactor.text('canary-gemini')).toBe('[redacted]');
  });

  test('can be given a secret by its own env', () => {
    const agents = { claude: { env: { TOKEN: '${TOKEN}' } } };
    const config = load({ ...stdio({ env: { TOKEN: '${TOKEN}' } }), agents }, { TOKEN: CANARY });
    expect(config.current.agents.claude.env).toEqual({ TOKEN: CANARY });
  });

  test('does not regain a secret that a reload takes out of the file', () => {
    const scratch = scratchHome({ gateway: { auth_token: '${ADMIN}' } }, { ADMIN: CANARY });
    const config = scratch.load();
    scratch.write(scratch.home.config, {});
    config.reload();
    expect(config.agentEnvironment('command')).toEqual({ HOME: scratch.folder });
  });
});
