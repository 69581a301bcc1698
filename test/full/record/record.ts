// `npm run record`: runs each scenario on the real CLI and the scripted model, and saves the traffic
// of those that pass.
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { onTestFinished } from 'vitest';
import { Supervisor } from '../../../src/process/supervisor.ts';
import { Placeholders, pinnedRelease, recordingUrl } from '../../providers/replay/recording.ts';
import { testScenarios } from '../../providers/replay/scenarios.ts';
import { Thread } from '../../providers/replay/thread.ts';
import { scratchDir } from '../../support/scratch.ts';
import { writeFiles } from '../../support/write-files.mjs';
import { CLIS } from '../support/clis.ts';
import { ScriptedModel } from '../support/model/server.ts';
import { Recorder } from './recorder.ts';
import { lineOf } from './tidy.ts';

testScenarios(async (cli, name, perform) => {
  const real = CLIS.find(({ id }) => id === cli.id);
  const root = scratchDir();
  const home = join(root, 'home');
  const model = await ScriptedModel.start();
  onTestFinished(() => model.close());
  const gatewayUrl = await serveGatewayTool();
  const supervisor = new Supervisor(join(root, 'children'));
  onTestFinished(() => supervisor.stopAll());
  writeFiles(home, real.files(model.url, home));

  const { PATH } = process.env;
  const env = { PATH, HOME: home, TZ: 'UTC', ...real.env(model.url), ...real.login(model.url) };
  const placeholders = new Placeholders({ root, gateway: gatewayUrl, model: model.url });
  const recorder = new Recorder(supervisor, env, placeholders);
  const stage = { supervisor: recorder, root, command: real.command, env, gatewayUrl };
  await perform(new Thread(cli, stage), model);

  const lines = [{ release: pinnedRelease(cli) }, ...recorder.entries].map(lineOf);
  const file = recordingUrl(cli, name);
  mkdirSync(new URL('.', file), { recursive: true });
  writeFileSync(file, `${lines.join('\n')}\n`);
});

/** The adapters do not go on without the gateway's MCP server, so this is one with a single tool. */
async function serveGatewayTool() {
  const handler = createMcpHandler(() => {
    const mcp = new McpServer({ name: 'garyx', version: '1.0.0' });
    mcp.registerTool('status', {}, () => ({ content: [{ type: 'text', text: 'ripe' }] }));
    return mcp;
  });
  const server = createServer(toNodeHandler(handler)).listen(0, '127.0.0.1');
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, 'listening');
  return `http://127.0.0.1:${server.address().port}`;
}
