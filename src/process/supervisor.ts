// Every child has an owner. It gets a process group of its own, and a record on disk from which
// the next gateway ends it should this one crash. Nothing is ever ended by name.
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Child } from './child.ts';
import { descendantsOf, OWNER_VARIABLE, signalIfAlive, startTimeOf } from './identity.ts';

export interface SpawnOptions {
  command: string;
  args: readonly string[];
  cwd: string;
  env: Record<string, string>;
}

export class Supervisor {
  readonly #children = new Set<Child>();

  constructor(private readonly recordsDir: string) {
    mkdirSync(recordsDir, { recursive: true, mode: 0o700 });
  }

  /** Rejects with the system's error, such as ENOENT, when the program cannot be started. */
  async spawn({ command, args, cwd, env }: SpawnOptions): Promise<Child> {
    const ownerId = randomUUID();
    const record = join(this.recordsDir, ownerId);
    // Written first, so that no crash leaves a child that nothing on disk speaks of.
    writeFileSync(record, '');

    let process: ChildProcessWithoutNullStreams;
    try {
      process = spawn(command, args, {
        cwd,
        env: { ...env, [OWNER_VARIABLE]: ownerId },
        detached: true,
      });
      if (process.pid === undefined) throw (await once(process, 'error'))[0];
    } catch (error) {
      rmSync(record, { force: true });
      throw error;
    }

    const { pid } = process;
    const child = new Child(pid, process, () => {
      signalIfAlive(-pid, 'SIGKILL');
      this.#endDescendants(ownerId);
      this.#children.delete(child);
    });
    this.#children.add(child);

    try {
      writeFileSync(record, `${pid}\n${startTimeOf(pid)}`);
    } catch (error) {
      await child.stop(0);
      throw error;
    }
    return child;
  }

  /** Ends what an earlier gateway left behind. Call it only while holding the home's lock. */
  reapOrphans(): void {
    for (const ownerId of readdirSync(this.recordsDir)) {
      const [pid, startTime] = readFileSync(join(this.recordsDir, ownerId), 'utf8').split('\n');
      if (startTime && startTimeOf(Number(pid)) === startTime) {
        signalIfAlive(-Number(pid), 'SIGKILL');
      }
      this.#endDescendants(ownerId);
    }
  }

  async stopAll(): Promise<void> {
    await Promise.all([...this.#children].map((child) => child.stop()));
  }

  #endDescendants(ownerId: string): void {
    for (const pid of descendantsOf(ownerId)) {
      // Any group that it leads holds what it has started since the search, or without the mark.
      signalIfAlive(-pid, 'SIGKILL');
      signalIfAlive(pid, 'SIGKILL');
    }
    rmSync(join(this.recordsDir, ownerId), { force: true });
  }
}
