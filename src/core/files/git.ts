// The gateway's own git. A repository's config and hooks can name programs in dozens of ways, and
// git has no switch to ignore them all. So there are three ways to run it:
//
//   run           with a git folder of the gateway's own, to which a workspace is only files
//   runAsUser     in a repository that only the user has been able to change
//   runConfined   in any other, where whatever has been planted runs in a sandbox with no network
import { MiB } from '../../base/bytes.ts';
import type { Clock } from '../../base/clock.ts';
import { readAtMost } from '../../base/read.ts';
import type { LiveConfig } from '../../config/live.ts';
import { SandboxConfig } from '../../config/schema/sandbox.ts';
import { type Child, describeExit } from '../../process/child.ts';
import { findInstalled } from '../../process/executable.ts';
import type { SpawnOptions, Supervisor } from '../../process/supervisor.ts';
import type { Sandbox } from '../agents/sandbox.ts';

const TIMEOUT_MS = 300_000;
const MAX_OUTPUT_BYTES = 64 * MiB;

/** As arguments, these outrank every config file, and reach the git of a nested repository. */
const NO_PROGRAMS = [
  'core.hooksPath=/dev/null',
  'core.fsmonitor=false',
  'gc.auto=0',
  'maintenance.auto=false',
].flatMap((setting) => ['-c', setting]);

const NO_USER_CONFIG = {
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_ATTR_NOSYSTEM: '1',
  LC_ALL: 'C',
};

export interface GitOptions {
  cwd: string;
  env?: Record<string, string>;
  input?: string | Uint8Array;
  signal?: AbortSignal;
  timeoutMs?: number;
  /** Git is stopped, and the call fails, if it prints more. */
  maxBytes?: number;
  /** Exit codes besides 0 that are an answer, not a failure. */
  okCodes?: number[];
  /** Lets `runAsUser` run the repository's hooks, as for a checkout that the user has asked for. */
  withHooks?: boolean;
}

interface Dependencies {
  config: LiveConfig;
  supervisor: Supervisor;
  sandbox: Sandbox;
  clock: Clock;
}

export class Git {
  constructor(private readonly deps: Dependencies) {}

  /** Gives what git printed. It reads no config but that of `gitDir`, which is the gateway's own. */
  run(args: string[], options: GitOptions & { gitDir: string }): Promise<Buffer> {
    const { PATH = '' } = this.deps.config.env;
    const env = { PATH, ...NO_USER_CONFIG, GIT_DIR: options.gitDir, ...options.env };
    return this.#execute([...NO_PROGRAMS, ...args], { ...options, env });
  }

  /** As the user would run it, with their config and filters. Only where no sandbox has written. */
  runAsUser(args: string[], options: GitOptions): Promise<Buffer> {
    const env = { ...this.deps.config.agentEnvironment('command'), ...options.env };
    return this.#execute([...(options.withHooks ? [] : NO_PROGRAMS), ...args], { ...options, env });
  }

  /** It can change `folders`, and sees no other of the user's. */
  runConfined(args: string[], options: GitOptions, folders: string[]): Promise<Buffer> {
    const confinement = {
      settings: SandboxConfig.parse({}),
      key: 'gateway.sandbox',
      write: folders,
    };
    return this.#execute([...NO_PROGRAMS, ...args], options, (program) =>
      this.deps.sandbox.spawn(program, confinement),
    );
  }

  /** The variables that give a confined git the filters in the user's own config, such as LFS. */
  async usersFilters(): Promise<Record<string, string>> {
    const args = ['config', '--global', '--includes', '--null', '--get-regexp', '^filter\\.'];
    const output = String(await this.runAsUser(args, { cwd: '/', okCodes: [1, 128] }));
    const entries = [...output.matchAll(/([^\0\n]+)\n([^\0]*)\0/g)];
    return Object.fromEntries([
      ['GIT_CONFIG_COUNT', String(entries.length)],
      ...entries.flatMap(([, key, value], index) => [
        [`GIT_CONFIG_KEY_${index}`, key],
        [`GIT_CONFIG_VALUE_${index}`, value],
      ]),
    ]);
  }

  async #execute(
    args: string[],
    options: GitOptions,
    spawn = (program: SpawnOptions): Promise<Child> => this.deps.supervisor.spawn(program),
  ): Promise<Buffer> {
    const { cwd, env = {}, input, signal, okCodes = [] } = options;
    const { timeoutMs = TIMEOUT_MS, maxBytes = MAX_OUTPUT_BYTES } = options;
    signal?.throwIfAborted();
    const git = await spawn({ command: findGit(this.deps.config.env.PATH), args, cwd, env });
    git.stdin.end(input);

    let failure: unknown;
    const stop = (reason: unknown) => {
      failure ??= reason;
      void git.stop();
    };
    const onAbort = () => stop(signal?.reason);
    signal?.addEventListener('abort', onAbort);
    if (signal?.aborted) onAbort();
    const cancelTimeout = this.deps.clock.after(timeoutMs, () =>
      stop(new Error(`git did not finish in ${timeoutMs / 1000} seconds.`)),
    );
    const output = await readAtMost(git.stdout, maxBytes).catch(stop);
    if (!output) stop(new Error(`git printed more than ${maxBytes} bytes.`));
    const exit = await git.exited;
    cancelTimeout();
    signal?.removeEventListener('abort', onAbort);

    if (failure || !output) throw failure;
    if ([0, ...okCodes].some((code) => code === exit.code)) return output;
    throw new Error(git.stderrTail || `git ${describeExit(exit)}.`);
  }
}

function findGit(searchPath = ''): string {
  const git = findInstalled('git', searchPath);
  if (!git) throw new Error("git is not installed, or is not on the gateway's PATH.");
  return git;
}
