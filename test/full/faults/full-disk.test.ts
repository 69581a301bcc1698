// A disk that really is full: a small tmpfs, mounted where only the gateway sees it.

import { rmSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { findExecutable } from '../../../src/process/executable.ts';
import { startDesk } from '../../support/desk.ts';
import { spawnTestGateway } from '../../support/gateway.ts';
import { heldRun, holdRun, wokenRun } from '../../support/held-run.ts';
import { callTool } from '../../support/tools.ts';

const [unshare, mount] = ['unshare', 'mount'].map((name) => findExecutable(name, process.env.PATH));
const MOUNT_OVER_HOME = `config=$(cat "$GARYX_HOME/garyx.json")
  ${mount} -t tmpfs -o size=8m tmpfs "$GARYX_HOME" || exit
  printf %s "$config" >"$GARYX_HOME/garyx.json"
  exec "$@"`;

function onSmallDisk(config = {}) {
  expect(unshare, 'This test needs Linux with util-linux.').toBeDefined();
  return spawnTestGateway({
    config: { ...config, gateway: { auth_token: 'made-up-admin-token' } },
    wrapper: [unshare, '--map-root-user', '--mount', 'sh', '-c', MOUNT_OVER_HOME, 'sh'],
  });
}

/** Gives the file that takes the room. */
function fill(gateway) {
  const filler = `/proc/${gateway.pid}/root${gateway.home.root}/filler`;
  expect(() => writeFileSync(filler, Buffer.alloc(16 << 20))).toThrow('ENOSPC');
  return filler;
}

test('a full disk refuses new work clearly, loses nothing confirmed, and needs no restart', async () => {
  const gateway = await onSmallDisk();
  const { threads } = gateway.client;
  const first = await holdRun(gateway);
  const confirmed = await threads.send(first.threadId, { text: 'confirmed' });

  const filler = fill(gateway);
  const refusal = { status: 507, message: expect.stringContaining('Free some space') };
  await expect(threads.send(first.threadId, { text: 'refused' })).rejects.toMatchObject(refusal);
  const attachments = [{ name: 'a.txt', data: 'aGk=' }];
  await expect(threads.send(first.threadId, { text: '', attachments })).rejects.toMatchObject(
    refusal,
  );
  const followup = await callTool(first, 'schedule_followup', { delay_seconds: 1, prompt: 'x' });
  expect(JSON.stringify(followup)).toContain('Free some space');

  const ended = first.finish('the reply');
  await expect.poll(() => gateway.stderr).toContain("A run's end could not be stored yet");
  expect((await gateway.client.status()).threads.active).toBe(1);

  rmSync(filler);
  expect(await ended).toMatchObject({ status: 'completed', text: 'the reply' });
  await (await heldRun(gateway, confirmed)).finish();
  expect((await gateway.runs(first.threadId)).map((run) => run.prompt)).toEqual([
    'hold',
    'confirmed',
  ]);
  const texts = await gateway.events(first.threadId, 'text');
  expect(texts.map((event) => event.text)).toEqual(['the reply', 'done']);
});

test('a full disk lets no poll run off the record, and the watch goes on afterwards', async () => {
  const desk = await startDesk();
  const gateway = await onSmallDisk({ mcp_servers: { desk: { url: desk.url } } });
  const run = await holdRun(gateway);
  const watch = { server: 'desk', tool: 'read', every_seconds: 1 };
  await callTool(run, 'schedule_followup', { delay_seconds: 3600, prompt: 'Report.', watch });
  await run.finish();

  const filler = fill(gateway);
  await expect.poll(() => gateway.stderr).toContain('A poll could not be recorded');

  rmSync(filler);
  desk.answer = 'passed';
  await wokenRun(gateway, run.threadId);
  const { tool_calls } = await gateway.client.toolCalls.list({ server: 'desk' });
  expect(tool_calls.map(({ outcome }) => outcome)).toEqual(desk.calls.map(() => 'ok'));
});
