// The baseline of the warm-turn suite: the least that hands each warm CLI a new MCP URL and a message.
import { spawn } from 'node:child_process';
import { on, once } from 'node:events';
import { createServer } from 'node:http';
import { createInterface } from 'node:readline';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';

/** A server of three tools on the official SDK, at any path. */
export async function startMcpServer() {
  const handler = createMcpHandler(() => {
    const server = new McpServer({ name: 'garyx', version: '0' });
    for (const name of ['status', 'search', 'schedule_followup']) {
      server.registerTool(name, { description: name }, () => ({ content: [] }));
    }
    return server;
  });
  const server = createServer(toNodeHandler(handler)).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    close: () => server.close().closeAllConnections(),
  };
}

const DRIVERS = {
  claude: {
    args: '--print --input-format=stream-json --output-format=stream-json --verbose --include-partial-messages --strict-mcp-config',
    async start({ send, until }) {
      return async (text, url) => {
        const servers = { garyx: { type: 'http', url, alwaysLoad: true } };
        send({
          type: 'control_request',
          request_id: url,
          request: { subtype: 'mcp_set_servers', servers },
        });
        await until(({ type }) => type === 'control_response');
        send({ type: 'user', message: { role: 'user', content: text }, parent_tool_use_id: null });
        await until(({ type }) => type === 'result');
      };
    },
  },

  codex: {
    args: 'app-server',
    async start({ send, until, request }, cwd) {
      await request('initialize', { clientInfo: { name: 'bench', version: '0' } });
      send({ method: 'initialized' });
      let threadId;
      return async (text, url) => {
        const garyx = { url, required: true, omit_tools_from: ['deferred', 'code_mode'] };
        const settings = { cwd, config: { mcp_servers: { garyx, own: { enabled: false } } } };
        if (threadId) {
          await request('thread/unsubscribe', { threadId });
          await request('thread/resume', { ...settings, threadId, excludeTurns: true });
        } else {
          threadId = (await request('thread/start', settings)).thread.id;
        }
        await request('turn/start', { threadId, input: [{ type: 'text', text }] });
        await until(({ method }) => method === 'turn/completed');
      };
    },
  },

  gemini: {
    args: '--acp --skip-trust --allowed-mcp-server-names=garyx',
    env: { GEMINI_CLI_NO_RELAUNCH: 'true' },
    async start({ request }, cwd) {
      await request('initialize', { protocolVersion: 1, clientCapabilities: {} });
      let sessionId;
      return async (text, url) => {
        const settings = { cwd, mcpServers: [{ type: 'http', name: 'garyx', url, headers: [] }] };
        if (sessionId) await request('session/load', { ...settings, sessionId });
        else ({ sessionId } = await request('session/new', settings));
        await request('session/prompt', { sessionId, prompt: [{ type: 'text', text }] });
      };
    },
  },
};

export async function startDirectly(cli, { cwd, env }, mcpUrl) {
  const driver = DRIVERS[cli.id];
  const args = [...driver.args.split(' '), ...(cli.model ? ['--model', cli.model] : [])];
  const options = { cwd, env: { ...env, ...driver.env }, stdio: ['pipe', 'pipe', 'ignore'] };
  const child = spawn(cli.command, args, options);
  const exited = once(child, 'exit');
  const turn = await driver.start(wireTo(child), cwd);
  return {
    turn: (text) => turn(text, `${mcpUrl}/${crypto.randomUUID()}`),
    stop() {
      child.stdin.end();
      child.kill();
      return exited;
    },
  };
}

function wireTo(child) {
  const lines = on(createInterface(child.stdout), 'line', { close: ['close'] });
  const send = (message) => child.stdin.write(`${JSON.stringify(message)}\n`);

  async function until(matches) {
    for (;;) {
      const { value, done } = await lines.next();
      if (done) throw new Error('The CLI exited.');
      const message = JSON.parse(value[0]);
      if (matches(message)) return message;
    }
  }

  async function request(method, params) {
    const id = crypto.randomUUID();
    send({ jsonrpc: '2.0', id, method, params });
    const { result, error } = await until((message) => message.id === id);
    if (error) throw new Error(`${method}: ${error.message}`);
    return result;
  }
  return { send, until, request };
}
