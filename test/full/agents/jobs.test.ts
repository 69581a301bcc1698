// The CLIs run each command outside their own process group.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { spawnTestGateway } from '../../support/gateway.ts';
import { isAlive } from '../../support/processes.ts';
import { CLIS } from '../support/clis.ts';
import { NOTES, startRig } from '../support/rig.ts';

const variants = { full: { permission_mode: 'full' } };
const AS_ON_MACOS = { GARYX_TEST_PLATFORM: 'darwin' };

async function pidIn(file) {
  const read = () => existsSync(file) && Number(readFileSync(file, 'utf8'));
  return vi.waitUntil(read, { timeout: 120_000, interval: 100 });
}

const groupOf = (pid) => readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ')[2];

test.each(['stop', 'kill'])(
  "with ps alone, Claude Code's commands end after a %s of the gateway",
  async (end) => {
    const rig = await startRig({
      variants,
      mcpServers: {},
      launch: spawnTestGateway,
      env: AS_ON_MACOS,
    });
    const { gateway, home } = rig;
    const thread = await gateway.newThread('claude-full');
    await rig.say(thread, `SHELL sleep 600 >/dev/null 2>&1 & echo $! > ${home}/left`);
    // With no environment, it shows as little of its owner as macOS's own programs do.
    const hidden = `env -i /bin/sh -c 'trap "" TERM HUP; echo $$ > ${home}/busy; exec ${gateway.env.PATH}/sleep 600'`;
    await gateway.client.threads.send(thread, {
      text: `SHELL exec ${hidden}`,
    });
    const commands = [await pidIn(join(home, 'left')), await pidIn(join(home, 'busy'))];
    const cli = rig.processOf(thread).pid;
    expect(commands.map(isAlive)).toEqual([true, true]);
    expect(commands.map(groupOf)).not.toContain(String(cli));

    await gateway[end]();
    if (end === 'kill') {
      expect(commands.map(isAlive)).toEqual([true, true]);
      await gateway.start();
    }
    expect([cli, ...commands].map(isAlive)).toEqual([false, false, false]);
  },
);

test.each(CLIS)("$id's thread is told of its server, and not of its helpers", async (cli) => {
  const rig = await startRig({ variants, mcpServers: { straight: { ...NOTES, direct: true } } });
  const { gateway, home } = rig;
  const thread = await gateway.newThread(`${cli.id}-full`);
  // Codex ends what a command leaves behind, but keeps a command that has not finished.
  const start =
    cli.id === 'codex'
      ? `TOOL exec_command ${JSON.stringify({ cmd: `echo $$ > ${home}/pid; exec sleep 654`, yield_time_ms: 250 })}`
      : `SHELL sleep 654 >/dev/null 2>&1 & echo $! > ${home}/pid`;
  await rig.say(thread, start);
  const server = await pidIn(join(home, 'pid'));
  expect(isAlive(server)).toBe(true);
  await rig.say(thread, 'CALL straight shout {"text": "haw"}');
  expect(isAlive(server)).toBe(true);

  await gateway.client.threads.terminal(thread);
  expect(isAlive(server)).toBe(false);
  await expect
    .poll(() => gateway.events(thread, 'notice'))
    .toMatchObject([
      { code: 'processes_ended', message: expect.stringMatching(/a terminal: `sleep 654`\.$/) },
    ]);
});
