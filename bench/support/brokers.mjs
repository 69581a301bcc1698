// Each broker in front of the same upstream. All give the process to measure and its endpoints.
import { startGateway } from './gateway.mjs';
import { benchFile, startServer } from './processes.mjs';

const UPSTREAM = benchFile('servers/upstream.mjs');
const SECRET = 'a-secret-for-benchmarks-only';
const AT_ONCE = 10;

const withEndpoint = ({ pid, url }) => ({ pid, endpoints: [{ url: `${url}/mcp` }] });

export async function bare() {
  return withEndpoint(await startServer((port) => [benchFile('servers/bare.mjs'), port]));
}

export async function mcpProxy() {
  const program = benchFile('node_modules/.bin/mcp-proxy');
  const options = ['--host', '127.0.0.1', '--server', 'stream', '--', 'node', UPSTREAM];
  return withEndpoint(await startServer((port) => [program, '--port', port, ...options]));
}

export async function supergateway() {
  const program = [
    '--import',
    benchFile('servers/loopback.mjs'),
    benchFile('node_modules/.bin/supergateway'),
  ];
  const options = ['--outputTransport', 'streamableHttp', '--stateful', '--logLevel', 'none'];
  const stdio = ['--stdio', `exec node "${UPSTREAM}"`];
  return withEndpoint(
    await startServer((port) => [...program, '--port', port, ...stdio, ...options]),
  );
}

/** With a rule to check and a secret to redact, as a real config has. One endpoint a live run. */
export async function garyx({ tools = 3, runs = 1, slots = runs, secrets = [SECRET] } = {}) {
  const up = {
    command: 'node',
    args: [UPSTREAM, String(tools)],
    env: Object.fromEntries(secrets.map((secret, n) => [`API_TOKEN_${n}`, secret])),
    tools: { 'delete_*': 'deny' },
    scope: 'shared',
  };
  const gateway = await startGateway({
    gateway: { max_concurrent_runs: slots },
    mcp_servers: { up },
  });
  await gateway.client.mcpServers.check('up');

  const endpoints = [];
  while (endpoints.length < runs) {
    const starts = Array.from(
      { length: Math.min(AT_ONCE, runs - endpoints.length) },
      gateway.startRun,
    );
    endpoints.push(...(await Promise.all(starts)).map((servers) => servers.up));
  }
  return { ...gateway, endpoints };
}
