// A plan as a call of bubblewrap.
//
// Nothing of the plan is in bubblewrap's own environment or, but for the program, on its command
// line. It runs outside, where LD_LIBRARY_PATH would be obeyed and `ps` shows a command to anyone.
// Each real file is opened here and mounted by its descriptor, so that another sandbox in the same
// folder cannot swap it for a link between our check and the mount.
import type { ChildProcess } from 'node:child_process';
import { closeSync, openSync, readdirSync, readlinkSync } from 'node:fs';
import { Writable } from 'node:stream';
import { peekAt } from '../config/file.ts';
import { type Door, SandboxRefusal } from '../core/agents/sandbox.ts';
import type { Descriptor } from '../process/supervisor.ts';
import type { Plan } from './plan.ts';
import { seccompFilter } from './seccomp.ts';
import { starterFor } from './starter.ts';
import { HOSTNAME, IDENTITY } from './system.ts';
import type { Mount } from './view.ts';

const O_PATH = 0o10000000;
const O_CLOEXEC = 0o2000000;
const FIRST_EXTRA_DESCRIPTOR = 3;

const WALLS = [
  ...['user', 'pid', 'net', 'ipc', 'uts', 'cgroup-try'].map((name) => `--unshare-${name}`),
  ...['--uid', String(IDENTITY.uid), '--gid', String(IDENTITY.gid), '--hostname', HOSTNAME],
  ...['--cap-drop', 'ALL', '--die-with-parent'],
  ...['--unsetenv', 'NODE_CHANNEL_FD', '--unsetenv', 'NODE_CHANNEL_SERIALIZATION_MODE'],
];

/** The kernel lets root change its settings through these, even with no capability. */
const KERNEL_SETTINGS = ['sys', 'sysrq-trigger', 'irq', 'bus', 'fs', 'acpi', 'scsi'].flatMap(
  (name) => (process.getuid?.() === 0 ? ['--ro-bind-try', `/proc/${name}`, `/proc/${name}`] : []),
);

let inherited: number[] | undefined;

/** Spawn bubblewrap with `args` and `descriptors`, `feed` it, and `close` this either way. */
export class Invocation {
  readonly args: string[];
  /** Those that follow stderr. */
  readonly descriptors: Descriptor[];
  readonly #inputs = new Map<number, string | Buffer>();

  constructor(plan: Plan, door: Door | undefined) {
    this.descriptors = door ? ['ipc'] : [];
    try {
      const options = this.#optionsOf(plan);
      // It would end one option and begin another.
      if (options.some((option) => option.includes('\0'))) {
        throw new SandboxRefusal('A path or variable holds a NUL character.\nTake it out.');
      }
      const list = this.#input(options.map((option) => `${option}\0`).join(''));
      const starter = door ? starterFor(door) : [];
      this.args = ['--args', list, '--', ...starter, plan.command, ...plan.args];
      this.#coverInherited();
    } catch (error) {
      this.close();
      throw error;
    }
  }

  feed({ stdio }: ChildProcess): void {
    for (const [descriptor, content] of this.#inputs) {
      const pipe = stdio[descriptor];
      // If it has gone, its exit says why.
      if (pipe instanceof Writable) pipe.on('error', () => {}).end(content);
    }
  }

  close(): void {
    for (const one of this.descriptors.splice(0)) if (typeof one === 'number') closeSync(one);
  }

  #optionsOf({ mounts, env, cwd }: Plan): string[] {
    const filter = seccompFilter();
    if (!filter) {
      throw new SandboxRefusal(
        `There is no sandbox for ${process.arch} processors.\nUse an x64 or arm64 machine.`,
      );
    }
    return [
      ...WALLS,
      ...['--seccomp', this.#input(filter), '--proc', '/proc', ...KERNEL_SETTINGS, '--dev', '/dev'],
      ...mounts.flatMap((mount) => [...this.#optionFor(mount), mount.path]),
      ...['--remount-ro', '/', '--chdir', cwd],
      ...Object.entries(env).flatMap(([name, value]) => ['--setenv', name, value]),
    ];
  }

  #optionFor(mount: Mount): string[] {
    switch (mount.kind) {
      case 'read':
        return ['--ro-bind-fd', this.#open(mount.source)];
      case 'write':
        return ['--bind-fd', this.#open(mount.source)];
      case 'link':
        return ['--symlink', mount.target];
      case 'empty':
        return ['--tmpfs'];
      case 'text': {
        const option = mount.hidesRealFile ? '--ro-bind-data' : '--file';
        return ['--perms', '0600', option, this.#input(mount.text)];
      }
    }
  }

  /** One that this process was started with would pass straight in, unless another took its number. */
  #coverInherited(): void {
    inherited ??= findInherited();
    for (const number of inherited) {
      const gap = number - FIRST_EXTRA_DESCRIPTOR - this.descriptors.length;
      if (gap < 0) continue;
      for (let left = gap; left > 0; left--) this.descriptors.push('ignore');
      this.descriptors.push(openSync('/dev/null', 'r'));
    }
  }

  #open(real: string): string {
    const descriptor = openSync(real, O_PATH);
    const number = this.#pass(descriptor);
    if (readlinkSync(`/proc/self/fd/${descriptor}`) === real) return String(number);
    throw new SandboxRefusal(`${real} was replaced as the sandbox started.\nTry again.`);
  }

  #input(content: string | Buffer): string {
    const number = this.#pass('pipe');
    this.#inputs.set(number, content);
    return String(number);
  }

  #pass(descriptor: number | 'pipe'): number {
    return FIRST_EXTRA_DESCRIPTOR + this.descriptors.push(descriptor) - 1;
  }
}

/** Node marks all that it opens to be closed in a child, but not all that it was given. */
function findInherited(): number[] {
  const staysOpen = (number: number) => {
    const [, flags] = /^flags:\s*(\d+)/m.exec(peekAt(`/proc/self/fdinfo/${number}`)) ?? [];
    return flags !== undefined && (Number.parseInt(flags, 8) & O_CLOEXEC) === 0;
  };
  return readdirSync('/proc/self/fd')
    .map(Number)
    .filter(staysOpen)
    .sort((a, b) => a - b);
}
