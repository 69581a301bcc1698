import { execSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { GaryxClient } from '../../src/client/index.ts';
import { VERSION } from '../../src/package.ts';
import { BIN, scratchEnvironment } from '../support/gateway.ts';
import { PUPPET_CONFIG, ROOT, release, runCli, startCli } from './harness.ts';

/** A user with no agent CLI, whose GARYX_HOME needs quoting. */
function newcomer(config) {
  const env = scratchEnvironment();
  env.GARYX_HOME = join(env.HOME, "the user's garyx");
  mkdirSync(env.GARYX_HOME);
  if (config) writeConfig(env, JSON.stringify(config));
  return env;
}

function writeConfig(env, text) {
  writeFileSync(join(env.GARYX_HOME, 'garyx.json'), text);
}

async function runGateway(env) {
  const cli = startCli(env, ['gateway', 'run', '--port', '0']);
  await cli.shows('Ctrl-C stops');
  return cli;
}

async function otherProgram() {
  const server = createServer((_request, response) => response.end('<html>'));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return { server, port: server.address().port };
}

test('--version and --help need no gateway', async () => {
  const env = newcomer();
  expect((await runCli(env, ['--version'])).stdout).toBe(`${VERSION}\n`);
  const { stdout } = await runCli(env, ['--help']);
  for (const group of ['gateway', 'status', 'chat', 'thread', 'followup', 'config', 'mcp']) {
    expect(stdout).toMatch(RegExp(`^  ${group} `, 'm'));
  }
});

test('what `gateway run` suggests works as printed, in another terminal', async () => {
  const env = newcomer();
  const gateway = await runGateway(env);
  expect(gateway.output.stderr).toMatch(/Default agent: probe .*install Claude Code/);

  const [command] = /GARYX_HOME=.* \.\/bin\.js thread send .*/.exec(gateway.output.stderr);
  const shell = { cwd: ROOT, env: { HOME: env.HOME, PATH: env.PATH }, stdio: 'pipe' };
  expect(String(execSync(command, shell))).toContain('thread::');

  const [url] = /http:\S+/.exec(gateway.output.stdout);
  expect((await runCli(env, ['status'])).stdout).toContain(url);

  writeConfig(env, '{ "gateway": ');
  const reload = await runCli(env, ['gateway', 'reload-config']);
  expect(reload).toMatchObject({ code: 1, stderr: expect.stringContaining('line 1') });
  expect((await runCli(env, ['status'])).stderr).toContain('the last good one');

  gateway.child.kill('SIGHUP');
  expect((await gateway.ended).code).toBe(0);
});

async function busyGateway() {
  const env = newcomer({ ...PUPPET_CONFIG, gateway: { shutdown_grace_seconds: 600 } });
  const gateway = await runGateway(env);
  const address = JSON.parse((await runCli(env, ['gateway', 'token', '--json'])).stdout);
  const thread = await new GaryxClient(address).threads.create();
  const send = startCli(env, ['thread', 'send', thread.thread_id, 'hold']);
  await send.shows('begun');
  return { gateway, thread, send };
}

test('a Ctrl-C that npm repeats still lets a running run finish', async () => {
  const { gateway, thread, send } = await busyGateway();
  // Stopped, it gets both at once. Two kinds, since the kernel would merge two of one kind.
  for (const signal of ['SIGSTOP', 'SIGINT', 'SIGTERM', 'SIGCONT']) gateway.child.kill(signal);
  await gateway.shows('Stopping');
  release(thread);
  expect(await send.ended).toMatchObject({ code: 0, stdout: 'begun, released\n' });
  expect((await gateway.ended).code).toBe(0);
});

test('a later signal ends the wait for running runs', async () => {
  const { gateway, send } = await busyGateway();
  const insisting = setInterval(() => gateway.child.kill('SIGTERM'), 100);
  onTestFinished(() => clearInterval(insisting));
  expect((await gateway.ended).code).toBe(0);
  await send.shows('Interrupted');
});

test('a taken port, a stranger on the port and an absent gateway each say what to do', async () => {
  const { server, port } = await otherProgram();
  const env = newcomer({ gateway: { port } });
  const fails = async (args, advice) => {
    const { code, stdout, stderr } = await runCli(env, args);
    expect({ code, stdout }).toEqual({ code: 1, stdout: '' });
    expect(stderr).toMatch(advice);
    expect(stderr).not.toMatch(/^\s+at /m);
  };

  await fails(['gateway', 'run'], RegExp(`${port}.*bin.js config set gateway.port`, 's'));
  await fails(['status'], /Another program/);
  await once(server.close(), 'close');
  await fails(['thread', 'list'], /Start it with `\.\/bin\.js gateway run`/);
  symlinkSync(BIN, join(env.PATH, 'garyx'));
  await fails(['chat'], /Start it with `garyx gateway run`/);

  Object.assign(env, { GARYX_URL: `127.0.0.1:${port}`, GARYX_TOKEN: 'any' });
  await fails(['status'], /GARYX_URL must start with http/);
  env.GARYX_URL = `http://${env.GARYX_URL}`;
  await fails(['status'], /Cannot reach .*\nCheck GARYX_URL/);
});

test('a wrong token says where the right one is', async () => {
  const env = newcomer();
  const gateway = await runGateway(env);
  const port = Number(/:(\d+)$/m.exec(gateway.output.stdout)[1]);
  const { code, stderr } = await runCli(newcomer({ gateway: { port } }), ['status']);
  expect(code).toBe(1);
  expect(stderr).toContain('Use the GARYX_HOME of that gateway');
});
