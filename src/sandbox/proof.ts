// Walls are not taken on trust. A program is started behind them as any other would be, and looks
// for a file, a variable and a port that were put out for it. It must miss all three, and find the
// three that it was given: otherwise a broken look would pass for a sound wall.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { type AddressInfo, createServer, type Server } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { tryParseJson } from '../base/json.ts';
import { SandboxConfig } from '../config/schema/sandbox.ts';
import { type Door, doorUrl } from '../core/agents/sandbox.ts';
import { type Child, describeExit } from '../process/child.ts';
import type { SandboxContext } from './context.ts';
import { Walls } from './walls.ts';

const TIMEOUT_MS = 60_000;
/** Its port is below the range from which the canary's is picked. */
const DOOR = new URL(doorUrl('http://127.0.0.1:1024'));
const CHECKS = ['file', 'variable', 'port'] as const;

type Findings = Record<(typeof CHECKS)[number], boolean>;

const LOOK = `const fs = require('node:fs');
const read = (path) => { try { return fs.readFileSync(path, 'utf8'); } catch { return ''; } };
const answers = (port) => new Promise((resolve) => require('node:net').connect(port, '127.0.0.1')
  .on('connect', () => resolve(true)).on('error', () => resolve(false)));
const pids = fs.readdirSync('/proc').filter(Number);
Promise.all(JSON.parse(process.argv[1]).map(async ({ file, variable, port }) => ({
  file: [file, ...pids.map((pid) => '/proc/' + pid + '/root' + file)].some(read),
  variable: pids.some((pid) => read('/proc/' + pid + '/environ').includes(variable)),
  port: await answers(port),
}))).then((found) => process.stdout.write(JSON.stringify(found), () => process.exit()));`;

/** Rejects, with what went wrong, unless the walls hold. */
export async function prove(context: SandboxContext, bubblewrap: string): Promise<void> {
  await mkdir(context.home.scratch, { recursive: true, mode: 0o700 });
  const folder = await mkdtemp(join(context.home.scratch, 'proof-'));
  const server = createServer((socket) => socket.destroy());
  const variable = randomUUID();
  let holder: Child | undefined;
  try {
    await once(server.listen(0, '127.0.0.1'), 'listening');
    // The system shows only the variables that a process began with, so ours would not do.
    const waiting = { command: '/bin/sh', args: ['-c', 'read line'], cwd: '/' };
    holder = await context.supervisor.spawn({ ...waiting, env: { CANARY: variable } });
    const { port } = server.address() as AddressInfo;
    const canaries = { file: join(folder, 'canary'), variable, port };
    const given = { file: join(folder, 'given'), variable: randomUUID(), port: Number(DOOR.port) };
    for (const { file } of [canaries, given]) await writeFile(file, 'here');

    const env = { ...context.env, CANARY: variable, GIVEN: given.variable };
    const door = plainDoor();
    const child = await new Walls({ ...context, env }, bubblewrap).spawn(
      {
        command: process.execPath,
        args: ['-e', LOOK, JSON.stringify([canaries, given])],
        cwd: '/',
        env: {},
      },
      { settings: SandboxConfig.parse({ env: ['GIVEN'] }), key: '', read: [given.file], door },
    );
    const timer = setTimeout(() => void child.stop(0), TIMEOUT_MS);
    const [output, exit] = await Promise.all([text(child.stdout), child.exited]);
    clearTimeout(timer);
    door.close();

    const [reached, found] = tryParseJson<Findings[]>(output) ?? [];
    if (!reached || !found) throw new Error(`The trial ${describeExit(exit)}. ${child.stderrTail}`);
    const leak = CHECKS.find((check) => reached[check] !== false);
    if (leak) throw new Error(`A program inside reached a ${leak} that it was not given.`);
    const missed = CHECKS.find((check) => !found[check]);
    if (missed) throw new Error(`A program inside did not find the ${missed} that it was given.`);
  } finally {
    server.close();
    await holder?.stop(0);
    await rm(folder, { recursive: true, force: true });
  }
}

/** It takes connections, and leads nowhere. */
function plainDoor(): Door {
  let listener: Server | undefined;
  return {
    url: DOOR.origin,
    forwards: [],
    env: {},
    withheld: [],
    files: {},
    serve(server) {
      listener = server.on('connection', (socket) => socket.destroy()).unref();
    },
    isCurrent: () => true,
    close: () => listener?.close(),
  };
}
