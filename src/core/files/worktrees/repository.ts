import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { peekAt } from '../../../config/file.ts';
import { ancestorsOf, realPath } from '../../../process/paths.ts';
import { SandboxRefusal } from '../../agents/sandbox.ts';
import type { Exposure } from '../exposure.ts';
import type { Git, GitOptions } from '../git.ts';

type Options = Partial<GitOptions> & {
  /** Folders outside the repository that git has to change. */
  write?: string[];
};

/**
 * A repository that the gateway did not make. While no sandboxed agent has been able to change it,
 * its config is the user's own, and git runs as they would run it. After that git runs confined.
 * Which of the two holds is decided from the file system, since git's answers can be planted.
 */
export class Repository {
  /** The top of its work tree. */
  readonly path: string;
  /** The exposed folder that it is in, or that the link to it is in. */
  readonly #around: string | undefined;

  constructor(
    folder: string,
    private readonly deps: { git: Git; exposure: Exposure },
  ) {
    const real = realPath(folder);
    this.path = [real, ...ancestorsOf(real)].find(isRepository) ?? real;
    const holder = deps.exposure.holding(folder);
    this.#around = holder?.startsWith(`${this.path}/`) ? this.path : holder;
  }

  /** An exposed folder that holds any part of it. */
  #exposed(): string | undefined {
    const { exposure } = this.deps;
    return (
      exposure.within(this.path)[0] ??
      this.#around ??
      exposure.holding(sharedGitDir(this.path) ?? this.path)
    );
  }

  /** Gives what git printed, as one line or more. */
  async git(args: string[], options: Options = {}): Promise<string> {
    const exposed = this.#exposed();
    if (!exposed) {
      return outputText(await this.deps.git.runAsUser(args, { cwd: this.path, ...options }));
    }
    return this.gitConfined(args, options).catch((error) => {
      if (!(error instanceof SandboxRefusal)) throw error;
      throw new Error(
        `a sandboxed agent has worked there, so git is run only in a sandbox. ${error.message}\n` +
          `Or, if you trust ${exposed}, run \`garyx thread update --no-sandbox\` on a thread there.`,
      );
    });
  }

  async gitConfined(args: string[], { write = [], ...options }: Options = {}): Promise<string> {
    const { git, exposure } = this.deps;
    const around = this.#around;
    // A `.git` file that an agent could have written may point anywhere.
    const shared = around ? undefined : sharedGitDir(this.path);
    const folders = [around ?? this.path, ...(shared ? [exposure.holding(shared) ?? shared] : [])];
    const env = { ...(await git.usersFilters()), ...options.env };
    return outputText(
      await git.runConfined(args, { cwd: this.path, ...options, env }, [...folders, ...write]),
    );
  }

  /** Undefined if there is no such commit. */
  async commitOf(name: string): Promise<string | undefined> {
    const args = ['rev-parse', '--verify', '--quiet', `${name}^{commit}`];
    return commitId(await this.git(args, { okCodes: [1] }));
  }
}

/** For a worktree or a submodule, the git folder that its `.git` file leads to. */
export function sharedGitDir(top: string): string | undefined {
  const pointer = peekAt(join(top, '.git'));
  if (!pointer || pointer.length > 8192) return undefined;
  const own = resolve(top, pointer.replace(/^gitdir: /, '').trimEnd());
  return basename(dirname(own)) === 'worktrees' ? dirname(dirname(own)) : own;
}

/** What a confined git prints goes into later commands, so it must be an id and nothing else. */
export function commitId(text: string | undefined): string | undefined {
  return text?.match(/^[\da-f]{40,64}$/)?.[0];
}

export function outputText(output: Buffer): string {
  return String(output).replace(/\n$/, '');
}

function isRepository(folder: string): boolean {
  const has = (name: string) => existsSync(join(folder, name));
  return has('.git') || ['HEAD', 'objects', 'refs'].every(has);
}
