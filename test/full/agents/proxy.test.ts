// A proxy that is set in a CLI's own files never gets the run's endpoint, or its grant.
import { expect, test } from 'vitest';
import { startProxy } from '../../support/proxy.ts';
import { writeFiles } from '../../support/write-files.mjs';
import { agentConfig, claude, codex, gemini } from '../support/clis.ts';
import { startRig } from '../support/rig.ts';

const lines = (env) =>
  Object.entries(env)
    .map(([name, value]) => `${name}="${value}"\n`)
    .join('');

const FILES = {
  claude: (env) => ({ '.claude/settings.json': JSON.stringify({ env }) }),
  codex: (env) => ({ '.codex/.env': lines(env) }),
  gemini: (env) => ({ '.gemini/.env': lines(env) }),
};

// Where the file exempts localhost, the model goes by that name, which shows that the list is kept.
test.each([
  ...[claude, codex, gemini].flatMap((cli) => [
    [cli.id, {}, cli],
    [cli.id, { NO_PROXY: 'localhost' }, cli],
  ]),
  ['claude', { no_proxy: 'localhost' }, claude],
  ['codex', { no_proxy: 'localhost' }, codex],
  ['codex', { NO_PROXY: '*' }, codex],
])('%s reaches its endpoint past a proxy in its own file, with %j', async (id, exempt, cli) => {
  const { gateway, model, home, say } = await startRig({ mcpServers: {} });
  const proxy = await startProxy();
  const hasList = Object.keys(exempt).length > 0;
  const modelUrl = hasList ? model.url.replace('127.0.0.1', 'localhost') : model.url;
  const variables = { HTTP_PROXY: proxy.url, HTTPS_PROXY: proxy.url, ...exempt };
  writeFiles(home, { ...cli.files(modelUrl, home), ...FILES[id](variables) });
  const agent = agentConfig(cli, modelUrl);
  for (const name of ['HTTP_PROXY', 'HTTPS_PROXY', 'NO_PROXY']) delete agent.env[name];
  await gateway.writeConfig({ agents: { [id]: agent } });

  const thread = await gateway.newThread(id);
  for (const _ of ['cold', 'warm']) {
    const text = await say(thread, 'CALL garyx status {}');
    expect(text).toContain((await gateway.runs(thread)).at(-1).run_id);
  }
  expect(proxy.asked.filter((request) => /127\.0\.0\.1|localhost/.test(request))).toEqual([]);
});
