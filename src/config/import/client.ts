// What import must know about another program: where its files are, and how they restrict a server.
import { join } from 'node:path';
import type { Environment } from '../../base/environment.ts';
import type { JsonObject } from '../../base/json.ts';
import { systemOf } from '../../system/system.ts';
import { valueAt } from '../keys.ts';
import type { Limits } from './rules.ts';

export interface Source {
  file: string;
  /** The folder that the file was written for, unless it is for every folder. */
  project?: string;
  /** For a file of no known place: the folder that it may have been written for. */
  nearest?: string;
  /** Where in the file the settings are, if not at the top. */
  within?: string[];
  /** It may restrict servers, but is not searched for any. */
  rulesOnly?: boolean;
  /** `id` is `name@marketplace`, or the name alone for a plugin that is not installed. */
  plugin?: { id: string; root: string; data?: string };
}

export interface Settings extends Source {
  root: Readonly<JsonObject>;
}

export interface FoundServer {
  name: string;
  written: unknown;
  source: Source;
  limits: Limits;
}

export interface Places {
  env: Environment;
  home: string;
  /** The folder whose project is being imported. */
  project: string;
  /** Empty if the file is missing or cannot be read. */
  read(file: string): Promise<Readonly<JsonObject>>;
}

export interface Client {
  /** The files that override others come first. */
  sources(places: Places): Source[] | Promise<Source[]>;
  /** For a client whose servers are not in a section that garyx.json also reads. */
  entries?(root: Readonly<JsonObject>): Readonly<JsonObject>;
  /** An entry with neither a command nor a URL adjusts the one of its name in a later file. */
  mergesEntries?: boolean;
  /** Rewrites what only this client writes. The spellings that garyx.json reads can stay. */
  respell?(written: JsonObject, all: Settings[]): JsonObject;
  /** What its settings, outside the entry itself, withhold from one server. */
  limits(server: Omit<FoundServer, 'limits'>, all: Settings[]): Limits;
}

export function configFolder({ env, home }: Places): string {
  return env.XDG_CONFIG_HOME || join(home, '.config');
}

export function appData({ env, home }: Places): string {
  return systemOf(env).appSettings(home, env);
}

export function inProject({ project }: Places, file: string): Source {
  return { file: join(project, file), project };
}

export function forRules(source: Source): Source {
  return { ...source, rulesOnly: true };
}

/** The value at `path` in each file that has one, with the one that overrides the others first. */
export function valuesAt(all: Settings[], ...path: string[]): unknown[] {
  return all.map(({ root }) => valueAt(root, path)).filter((value) => value !== undefined);
}

/** The strings of every file's list at `path`. */
export function stringsAt(all: Settings[], ...path: string[]): string[] {
  return valuesAt(all, ...path)
    .flat()
    .filter((item) => typeof item === 'string');
}
