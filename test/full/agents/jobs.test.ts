// The CLIs run each command outside their own process group.

import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { spawnTestGateway } from '../../support/gateway.ts';
import { isAlive } from '../../support/processes.ts';
import { waitUntil } from '../../support/wait.ts';
import { claude, codex, gemini } from '../support/clis.ts';
import { NOTES, startRig } from '../support/rig.ts';

const variants = { full: { permission_mode: 'full' } };
const AS_ON_MACOS = { GARYX_TEST_PLATFORM: 'darwin' };

async function pidIn(file) {
  const read = () => existsSync(file) && Number(readFileSync(file, 'utf8'));
  return waitUntil(read, { interval: 100 });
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

const SERVER = 'echo $$ > ~/pid; exec sleep 654';

test.each([
  { cli: claude, start: `SHELL sh -c '${SERVER}' &>/dev/null &`, why: 'opened in a terminal' },
  {
    cli: gemini,
    start: `TOOL run_shell_command ${JSON.stringify({ command: `sh -c '${SERVER}'`, is_background: true })}`,
    why: 'opened in a terminal',
  },
  {
    cli: codex,
    start: `TOOL exec_command ${JSON.stringify({ cmd: SERVER, yield_time_ms: 250 })}`,
    why: 'when the next run starts',
  },
])(
  "$cli.id's thread is told once of its ended server, and never of its helpers",
  async ({ cli, start, why }) => {
    const mcpServers = { straight: { ...NOTES, direct: true } };
    const { gateway, home, say } = await startRig({ variants, mcpServers });
    const thread = await gateway.newThread(`${cli.id}-full`);
    await say(thread, start);
    const server = await pidIn(join(home, 'pid'));
    expect(isAlive(server)).toBe(true);
    await say(thread, 'CALL straight shout {"text": "haw"}');
    expect(isAlive(server)).toBe(cli !== codex);

    await gateway.client.threads.terminal(thread);
    expect(isAlive(server)).toBe(false);
    const notices = async () => (await gateway.events(thread, 'notice')).map((one) => one.message);
    await expect.poll(notices).toEqual([expect.stringContaining(`${why}: \`sleep 654\`.`)]);
  },
);
