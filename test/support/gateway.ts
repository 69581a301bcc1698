// A real gateway with a scratch home and an environment built from nothing. It is stopped after
// the test that started it or, when started in `beforeAll`, after the file. In concurrent tests,
// start it in `beforeAll`.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { GaryxClient } from '../../src/client/index.ts';
import { locateGateway } from '../../src/config/access.ts';
import { locateHome } from '../../src/config/home.ts';
import { findExecutable } from '../../src/process/executable.ts';
import { listAll } from '../../src/protocol/pages.ts';
import { freePort } from './free-port.mjs';
import { cleanUpLater, scratchDir } from './scratch.ts';
import { waitUntil } from './wait.ts';

export const BIN = fileURLToPath(new URL('../../bin.js', import.meta.url));

/** All that is on a test's PATH, so that no agent CLI of this machine can be found. */
const PROGRAMS = 'sh bash env cat echo printf sleep ls touch mkdir rm head uname which ps git';

/** Much of a short-lived Node process's time goes on compiling. Node 22 and later keep that here. */
const NODE_COMPILE_CACHE = fileURLToPath(
  new URL('../../node_modules/.cache/compiled', import.meta.url),
);

export function scratchEnvironment(extra = {}) {
  const root = scratchDir();
  const [HOME, TMPDIR, PATH] = ['home', 'tmp', 'bin'].map((name) => join(root, name));
  for (const folder of [HOME, TMPDIR, PATH]) mkdirSync(folder);
  symlinkSync(process.execPath, join(PATH, 'node'));
  for (const name of PROGRAMS.split(' ')) {
    const path = findExecutable(name, process.env.PATH);
    if (path) symlinkSync(path, join(PATH, name));
  }
  const GARYX_HOME = join(HOME, '.garyx');
  return { HOME, TMPDIR, PATH, LANG: 'C.UTF-8', GARYX_HOME, NODE_COMPILE_CACHE, ...extra };
}

/** In this process, where a `clock` can be passed. */
export function startTestGateway({ clock, ...options } = {}) {
  return new TestGateway(options, async (env, port) => {
    const { startGateway } = await import('../../src/gateway.ts');
    const gateway = await startGateway({ env, clock, listen: { port } });
    return { url: gateway.url, stop: (hurry) => gateway.stop({ hurry }) };
  }).start();
}

/** The built binary, which can be killed. `wrapper` is a command that execs the rest. */
export function spawnTestGateway({ wrapper = [], garyx = [BIN], ...options } = {}) {
  const commandLine = [...wrapper, process.execPath, ...garyx];
  return new TestGateway(options, (env, port) => spawnGateway(commandLine, env, port)).start();
}

async function spawnGateway([command, ...args], env, port) {
  const child = spawn(command, [...args, 'gateway', 'run', '--port', String(port)], { env });
  const exited = once(child, 'exit');
  let stderr = '';
  child.stderr.setEncoding('utf8').on('data', (text) => {
    stderr += text;
  });

  const { value: line } = await createInterface(child.stdout)[Symbol.asyncIterator]().next();
  if (!line) throw new Error(`The gateway did not start (${await exited}): ${stderr}`);
  const signal = async (name) => {
    child.kill(name);
    return (await exited)[0];
  };
  return {
    url: /http:\S+/.exec(line)[0],
    pid: child.pid,
    stop: () => signal('SIGTERM'),
    kill: () => signal('SIGKILL'),
    stderr: () => stderr,
  };
}

class TestGateway {
  #launch;
  #instance;
  #port;

  constructor({ config = {}, env = {} }, launch) {
    this.#launch = launch;
    this.env = scratchEnvironment(env);
    this.home = locateHome(this.env);
    mkdirSync(this.home.root, { recursive: true, mode: 0o700 });
    this.#saveConfig(config);
    cleanUpLater(() => this.#instance?.stop(true));
  }

  /** Comes back on the same port after a stop. */
  async start() {
    if (this.url) await waitUntil(() => this.#refusesConnections());
    this.#port ??= await freePort();
    this.#instance = await this.#launch(this.env, this.#port);
    this.url = this.#instance.url;
    this.pid = this.#instance.pid;
    this.token = locateGateway(this.env).token;
    this.client = new GaryxClient({ url: this.url, token: this.token });
    return this;
  }

  stop() {
    return this.#instance.stop(false);
  }

  kill() {
    return this.#instance.kill();
  }

  async restart() {
    await this.stop();
    await this.start();
  }

  get stderr() {
    return this.#instance.stderr();
  }

  /** Replaces garyx.json and resolves once it is in use. */
  async writeConfig(config) {
    this.#saveConfig(config);
    await this.client.reloadConfig();
  }

  async newThread(agent_id = 'probe', options = {}) {
    return (await this.client.threads.create({ agent_id, ...options })).thread_id;
  }

  /** Sends a message and resolves to its ended run. */
  async ask(threadId, text) {
    const { run_id } = await this.client.threads.send(threadId, { text });
    return this.ended(run_id);
  }

  ended(runId) {
    return this.client.runs.get(runId, { wait: Number.POSITIVE_INFINITY });
  }

  /** Every item of a list. A page is bounded in bytes too, so no limit makes one page enough. */
  all(key, list) {
    return listAll(list, (page) => page[key]);
  }

  runs(threadId) {
    return this.all('runs', (page) => this.client.threads.runs(threadId, page));
  }

  async events(threadId, type?) {
    const events = await this.all('events', (page) => this.client.threads.events(threadId, page));
    return type ? events.filter((event) => event.type === type) : events;
  }

  toolCalls(filter = {}) {
    return this.all('tool_calls', (page) => this.client.toolCalls.list({ ...filter, ...page }));
  }

  /** The oldest pending approval, once there is one. */
  nextApproval() {
    return waitUntil(async () => (await this.client.approvals.list()).approvals[0]);
  }

  /** A raw request with the admin token. */
  fetch(path, { headers, ...init } = {}) {
    const authorization = `Bearer ${this.token}`;
    return fetch(`${this.url}${path}`, { ...init, headers: { authorization, ...headers } });
  }

  /** Once it does, fetch holds no connection to the stopped gateway that a request could trip on. */
  #refusesConnections() {
    return fetch(this.url)
      .catch((error) => error.cause?.code)
      .then((code) => code === 'ECONNREFUSED');
  }

  #saveConfig(config) {
    const text =
      typeof config === 'string'
        ? config
        : JSON.stringify({
            ...config,
            gateway: { shutdown_grace_seconds: 0, ...config.gateway },
            agents: { held: heldAgent(), ...config.agents },
          });
    writeFileSync(`${this.home.config}.new`, text);
    renameSync(`${this.home.config}.new`, this.home.config);
  }
}

/** The config of an agent that answers with its prompt. */
export const echo = { provider_type: 'command', command: 'cat' };

/** The config of an agent whose runs wait for the test. Every test gateway has one, as `held`. */
export function heldAgent(overrides = {}) {
  const program = fileURLToPath(new URL('held-agent.sh', import.meta.url));
  return { provider_type: 'command', command: 'sh', args: [program], ...overrides };
}
