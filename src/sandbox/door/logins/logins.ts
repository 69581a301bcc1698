// Lends a CLI's login to its sandbox, and keeps it fresh from outside.

import { resolve } from 'node:path';
import type { Clock } from '../../../base/clock.ts';
import { messageOf } from '../../../base/errors.ts';
import { expandTilde, type Home } from '../../../config/home.ts';
import type { LiveConfig } from '../../../config/live.ts';
import type { DoorRequest } from '../../../core/agents/sandbox.ts';
import { Exposure } from '../../../core/files/exposure.ts';
import { describeExit } from '../../../process/child.ts';
import { findInstalled } from '../../../process/executable.ts';
import { isWithin, realPath } from '../../../process/paths.ts';
import type { Supervisor } from '../../../process/supervisor.ts';
import { GaryxError } from '../../../protocol/errors.ts';
import { type Errand, type Login, refuseLogin } from './login.ts';
import { READERS } from './readers.ts';

type Cli = NonNullable<DoorRequest['cli']>;

const ERRAND_MS = 60_000;
const MAX_OUTPUT_LENGTH = 65_536;
/** As long as both CLIs keep what a helper has printed. */
const HELPERS_KEY_MS = 5 * 60_000;
/** A variable that holds a shorter one may do so by chance. */
const SHORTEST_KEY = 8;

export interface LoginDependencies {
  home: Home;
  supervisor: Supervisor;
  clock: Clock;
  config: LiveConfig;
}

interface Loan extends Login {
  withheld: string[];
  key(): Promise<string | undefined>;
  isCurrent(): boolean;
}

export class Logins {
  /** By the token that each replaces, so that many sandboxes renew a login once. */
  readonly #renewals = new Map<string, Promise<unknown>>();

  constructor(private readonly deps: LoginDependencies) {}

  async lend(cli: Cli, modelUrl: string): Promise<Loan | undefined> {
    const reader = READERS[cli.agent.provider_type];
    if (!reader) return undefined;
    const read = () => reader(cli, modelUrl);
    const login = await this.#fresh(cli, read);
    // The agent can read this one, and might print it.
    if (login.token) this.deps.config.redactor.add(login.token.value);
    const key = this.#keyOf(cli, login);
    await key().catch((error) => refuseLogin(messageOf(error), 'Mend it, or set an API key.'));
    const isCurrent = () => {
      try {
        return !this.#isDue(login) && identityOf(read()) === identityOf(login);
      } catch {
        return false;
      }
    };
    return { ...login, withheld: withheldFor(login), key, isCurrent };
  }

  #isDue({ token }: Login): boolean {
    return token?.renewal !== undefined && this.deps.clock.now() >= token.renewal.dueAt;
  }

  async #fresh(cli: Cli, read: () => Login): Promise<Login> {
    let stale: Login;
    try {
      stale = read();
    } catch {
      // A renewal may be halfway through writing the file.
      await Promise.allSettled(this.#renewals.values());
      stale = read();
    }
    const { value = '', renewal } = stale.token ?? {};
    if (!renewal || !this.#isDue(stale)) return stale;

    const renewing =
      this.#renewals.get(value) ??
      this.#run(renewal.errand, cli).finally(() => this.#renewals.delete(value));
    this.#renewals.set(value, renewing);
    const failure = await renewing.then(
      () => '',
      (error) => ` ${messageOf(error)}`,
    );
    const login = read();
    if ((login.token?.renewal?.expiresAt ?? Number.POSITIVE_INFINITY) > this.deps.clock.now())
      return login;
    return refuseLogin(
      `The agent's login has run out, and was not renewed.${failure}`,
      renewal.fix,
    );
  }

  #keyOf(cli: Cli, { service }: Login): Loan['key'] {
    const source = service?.key;
    if (typeof source !== 'object') return async () => source;
    const { clock } = this.deps;
    let printed: Promise<string> | undefined;
    let goodUntil = 0;
    const ask = async () => {
      const key = (await this.#run(source, cli)).trim();
      if (/^[!-~]+$/.test(key)) return key;
      throw new GaryxError('unavailable', "The CLI's key helper did not print a key.");
    };
    return () => {
      if (clock.now() < goodUntil && printed) return printed;
      goodUntil = clock.now() + HELPERS_KEY_MS;
      printed = ask();
      printed.catch(() => {
        goodUntil = 0;
      });
      return printed;
    };
  }

  /** It runs in the user's home folder, so that it finds nothing that the agent has written. */
  async #run({ command, args, input }: Errand, { agent, env, workspaceDir }: Cli): Promise<string> {
    const { home, supervisor, clock } = this.deps;
    const failed = (how: string) =>
      new GaryxError('unavailable', `\`${command}\`, which gives the login, ${how}.`);
    const program = findInstalled(command, env.PATH);
    if (!program) throw failed('was not found');
    const writable = [workspaceDir, ...(agent.sandbox ? agent.sandbox.write : [])];
    const cwd = expandTilde('~', env);
    const paths = [program, ...args.flatMap((arg) => pathsIn(arg, cwd))];
    const exposure = new Exposure(home);
    const isWritable = (path: string) =>
      exposure.holding(path) ||
      writable.some(
        (folder) => isWithin(path, folder) || isWithin(realPath(path), realPath(folder)),
      );
    if (paths.some(isWritable)) {
      throw failed('lies where a sandboxed agent can write, and so is not run outside a sandbox');
    }

    const child = await supervisor.spawn({
      command: program,
      args,
      cwd,
      env: { ...env, PWD: cwd },
    });
    const cancelTimer = clock.after(ERRAND_MS, () => void child.stop());
    let output = '';
    child.stdout.setEncoding('utf8').on('data', (text: string) => {
      output = (output + text).slice(-MAX_OUTPUT_LENGTH);
      if (input?.until.test(output)) child.stdin.end();
    });
    if (input) child.stdin.write(input.text);
    else child.stdin.end();
    const exit = await child.exited.finally(cancelTimer);
    if (exit.code !== 0) throw failed(describeExit(exit));
    return output;
  }
}

/** The files that an argument may name, whether it is a path or a line for a shell. */
function pathsIn(arg: string, home: string): string[] {
  const line = arg.replace(/(?<![\w/])~(?=\/)|\$HOME\b|\$\{HOME\}/g, () => home);
  const words = line.match(/"[^"]*"\S*|'[^']*'\S*|[^\s;&|<>()=`]+/g) ?? [];
  return [line, ...words.map((word) => word.replace(/["']/g, ''))]
    .filter((word) => word.includes('/'))
    .map((word) => resolve(home, word));
}

function identityOf({ service, token }: Login): string {
  return JSON.stringify([service, token?.value]);
}

/** The CLI's own variables for a login, and any other that holds what the door puts in. */
function withheldFor({ outside, credentials, service }: Login): string[] {
  const secrets = [service?.key, ...Object.values(service?.headers ?? {})].filter(
    (one) => typeof one === 'string',
  );
  const holds = (value: string, secret: string) =>
    secret.length >= SHORTEST_KEY && value.includes(secret);
  return Object.entries(outside)
    .filter(
      ([name, value = '']) =>
        credentials.test(name) || secrets.some((secret) => holds(value, secret)),
    )
    .map(([name]) => name);
}
