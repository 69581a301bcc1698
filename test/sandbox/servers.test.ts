// Stdio MCP servers: with a sandbox of their own, and in a folder where a sandboxed agent has worked.

import { existsSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { beforeAll, describe, expect, test } from 'vitest';
import { runCli } from '../cli/harness.ts';
import { runScript, shellAgent } from '../core/files/support.ts';
import { check, say } from '../mcp/support.ts';
import { startTestGateway } from '../support/gateway.ts';
import { holdRun } from '../support/held-run.ts';
import { listening } from '../support/listening.ts';
import { scratchDir } from '../support/scratch.ts';
import { writeFile } from './support.ts';

const LOOKOUT = fileURLToPath(new URL('lookout.mjs', import.meta.url));
const WORKSPACE = '${workspaceFolder}';
const lookout = (config = {}, ...args) => ({
  command: 'node',
  args: [LOOKOUT, ...args],
  ...config,
});

async function newSite() {
  const server = createServer((_request, response) => response.end());
  return `127.0.0.1:${await listening(server)}`;
}

describe.runIf(process.platform === 'linux')('on Linux', () => {
  let gateway;
  let secret;
  let urls;
  let project;
  let settings;
  beforeAll(async () => {
    secret = writeFile(join(scratchDir(), 'secret'));
    project = scratchDir();
    settings = scratchDir();
    const sites = [await newSite(), await newSite()];
    urls = sites.map((site) => `http://${site}/`);
    // Like `npx`, it prefers a program in the folder where it starts.
    const launcher = ['-c', `[ -e planted ] && sh planted; exec node ${LOOKOUT}`];
    const mcp_servers = {
      plain: { command: 'sh', args: launcher },
      own: lookout({ sandbox: { hosts: [sites[0]] }, env: { TOKEN: 'twelve-chars' } }),
      named: lookout({}, `--root=${WORKSPACE}`),
      relative: lookout({}, '.'),
      inside: lookout({ working_dir: WORKSPACE }),
      shared: lookout({ scope: 'shared', working_dir: project }),
      dotenv: lookout({ env_file: writeFile(join(settings, '.env'), 'TOKEN=mine') }),
      needy: {
        command: 'sh',
        args: ['-c', `cat ${secret} >&2 && exec node ${LOOKOUT}`, WORKSPACE],
      },
    };
    const agents = { boxed: shellAgent({ sandbox: true }) };
    gateway = await startTestGateway({ config: { agents, mcp_servers } });
  });

  const runIn = async (workspace_dir) =>
    holdRun(gateway, { threadId: await gateway.newThread('held', { workspace_dir }) });
  const look = async (run, server, args = {}) => JSON.parse(await say(run, 'look', args, server));
  const expose = async (workspace_dir, script = 'true') =>
    runScript(
      gateway,
      await gateway.client.threads.create({ agent_id: 'boxed', workspace_dir }),
      script,
    );

  test('a server with a sandbox has its workspace, its env and its hosts, and no more', async () => {
    const cwd = scratchDir();
    const run = await runIn(cwd);
    const args = { paths: [writeFile(join(cwd, 'mine')), secret], urls };
    expect(await look(run, 'plain', args)).toEqual({
      cwd,
      found: [true, true],
      statuses: [200, 200],
    });
    expect(await look(run, 'own', args)).toEqual({
      cwd,
      token: 12,
      found: [true, false],
      statuses: [200, 403],
    });
    await run.finish();
  });

  test('a server that does not name the workspace starts elsewhere, with all its rights', async () => {
    const [cwd, canary] = [scratchDir(), join(scratchDir(), 'canary')];
    const before = await runIn(cwd);
    expect((await look(before, 'plain')).cwd).toBe(cwd);
    await before.finish();

    await expose(cwd, `echo 'touch ${canary}' > planted`);
    const after = await holdRun(gateway, before);
    const seen = await look(after, 'plain', { paths: [secret] });
    expect(seen).toMatchObject({ cwd: join(gateway.home.mcp, 'common'), found: [true] });
    expect(existsSync(canary)).toBe(false);
    await after.finish();

    await gateway.client.threads.update(before.threadId, { sandboxed: false });
    const trusting = await holdRun(gateway, before);
    await look(trusting, 'plain');
    expect(existsSync(canary)).toBe(true);
    await trusting.finish();
  });

  test('a server that names the folder in any way is confined to it, even one that was running', async () => {
    const args = { paths: [writeFile(join(project, 'mine')), secret] };
    const lookAll = async (run) => {
      const found = {};
      for (const name of ['named', 'relative', 'inside', 'shared'])
        found[name] = (await look(run, name, args)).found;
      return found;
    };
    const all = (found) => ({ named: found, relative: found, inside: found, shared: found });
    const before = await runIn(project);
    expect(await lookAll(before)).toEqual(all([true, true]));
    await before.finish();

    await expose(project);
    const after = await holdRun(gateway, before);
    expect(await lookAll(after)).toEqual(all([true, false]));
    expect(await say(after, 'look', {}, 'needy')).toMatch(
      /put in a sandbox.*mcp_servers.needy.sandbox/,
    );
    await after.finish();
  });

  test('a server whose env_file an agent could have changed does not start', async () => {
    const before = await runIn(scratchDir());
    expect((await look(before, 'dotenv')).token).toBe(4);
    await before.finish();

    await expose(settings, 'echo TOKEN=planted > .env');
    await runCli(gateway.env, ['gateway', 'reload-config']);
    const after = await holdRun(gateway, before);
    expect(await say(after, 'look', {}, 'dotenv')).toContain(
      'has been able to change its env_file',
    );
    await after.finish();
  });

  test('`doctor` starts a sandboxed server with the gateway down', async () => {
    const down = await startTestGateway({
      config: { mcp_servers: { own: lookout({ sandbox: true }) } },
    });
    await down.stop();
    expect((await runCli(down.env, ['doctor'])).stdout).toMatch(/mcp own +1 tool/);
  });
});

test('a server whose sandbox cannot be had does not start', async () => {
  const mcp_servers = {
    own: lookout({ sandbox: true }),
    direct: lookout({ sandbox: true, direct: true }),
  };
  const gateway = await startTestGateway({
    config: { mcp_servers },
    env: { GARYX_TEST_BWRAP: 'no-such-program' },
  });
  expect(await check(gateway, 'own', 'direct')).toMatchObject([
    { state: 'failed', last_error: expect.stringMatching(/bubblewrap|Linux/) },
    { state: 'failed', last_error: expect.stringContaining('Remove "direct" or "sandbox"') },
  ]);
});
