import type { Environment } from '../../base/environment.ts';

export const ANSWER_MS = 60_000;

/** Each credential is named in words that follow "logged in with". None is ever shown. */
export interface Login {
  /** The one that a run will use. */
  uses?: string;
  /** Those that it also has, and passes over. */
  passesOver?: string[];
  /** What a run needs and was not found. If it `uses` something all the same, that is a guess. */
  lacks?: { what: string; fix: string };
}

/** How one agent CLI logs in. */
export interface CliLogin {
  howToLogIn: string;
  /** Asks the CLI where it can be asked. No model is called, so a key may still be refused. */
  find(program: string, env: Environment, args: string[]): Promise<Login>;
  /** Tells which variables belong to its set-up, as that is in `env`. */
  variables(env: Environment, args: string[]): (name: string) => boolean;
}

/** `candidates` are in the CLI's order of precedence, and false where there is none. */
export function firstOf(candidates: (string | false | undefined)[]): Login {
  const [uses, ...passesOver] = new Set(candidates.flatMap((one) => one || []));
  return { uses, passesOver };
}

export function namesSet(env: Environment, ...names: string[]): string[] {
  return names.filter((name) => env[name]);
}
