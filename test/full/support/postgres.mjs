// A real Postgres server of the test's own, on loopback.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { freePort } from '../../support/free-port.mjs';

export const PASSWORD = 'canary-of-the-database';
const DEBIAN_ROOT = '/usr/lib/postgresql';
const NOBODY = 65_534;

export class Postgres {
  #programs = findPrograms();
  #root = mkdtempSync(join(tmpdir(), 'garyx-postgres-'));
  /** Postgres refuses to run as root. */
  #options = {
    cwd: this.#root,
    env: {},
    ...(process.getuid() === 0 && { uid: NOBODY, gid: NOBODY }),
  };
  #server;
  #databases = 0;

  /** With a `certificate`, which is a `key` and a `cert`, it offers TLS. */
  async create({ certificate } = {}) {
    if (this.#options.uid) chownSync(this.#root, NOBODY, NOBODY);
    writeFileSync(join(this.#root, 'password'), PASSWORD);
    const flags = '-D data -U owner --pwfile password -A scram-sha-256 -E UTF8 --no-sync';
    execFileSync(join(this.#programs, 'initdb'), flags.split(' '), this.#options);
    if (certificate) this.#offerTls(certificate);
    this.port = await freePort();
    await this.start();
    return this;
  }

  async start() {
    const flags = ['-D', 'data', '-p', this.port, '-h', '127.0.0.1', '-k', ''];
    const options = { ...this.#options, stdio: 'ignore' };
    this.#server = spawn(join(this.#programs, 'postgres'), flags, options);
    for (;;) {
      try {
        return await query(this.#urlOf('owner', 'postgres'), 'select 1');
      } catch (error) {
        if (this.#server.exitCode !== null) throw error;
        await sleep(50);
      }
    }
  }

  /** SIGINT is Postgres's fast shutdown, and SIGQUIT is as good as a crash. */
  async stop(signal = 'SIGINT') {
    if (this.#server.kill(signal)) await once(this.#server, 'exit');
  }

  /** The URL of an empty database, for a user who owns it and is no superuser. */
  async newDatabase() {
    const name = `team${++this.#databases}`;
    const admin = this.#urlOf('owner', 'postgres');
    await query(admin, `create user ${name} password '${PASSWORD}'`);
    await query(admin, `create database ${name} owner ${name}`);
    return this.#urlOf(name, name);
  }

  async destroy() {
    await this.stop('SIGQUIT');
    rmSync(this.#root, { recursive: true, force: true, maxRetries: 5 });
  }

  #offerTls({ key, cert }) {
    const files = { 'server.key': key, 'server.crt': cert, 'postgresql.auto.conf': 'ssl = on' };
    for (const [name, content] of Object.entries(files)) {
      const path = join(this.#root, 'data', name);
      writeFileSync(path, content, { mode: 0o600 });
      if (this.#options.uid) chownSync(path, NOBODY, NOBODY);
    }
  }

  #urlOf(user, database) {
    return `postgres://${user}:${PASSWORD}@127.0.0.1:${this.port}/${database}`;
  }
}

export async function query(url, statement) {
  const client = new pg.Client(url).on('error', () => {});
  await client.connect();
  return (await client.query(statement).finally(() => client.end())).rows;
}

function findPrograms() {
  const versions = existsSync(DEBIAN_ROOT) ? readdirSync(DEBIAN_ROOT) : [];
  const folders = [
    ...versions.map((version) => join(DEBIAN_ROOT, version, 'bin')),
    ...process.env.PATH.split(':'),
  ];
  const initdb = folders.map((folder) => join(folder, 'initdb')).find(existsSync);
  if (!initdb) throw new Error('Postgres is not installed. On Debian: apt-get install postgresql');
  return dirname(initdb);
}
