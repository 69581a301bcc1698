// Decides what `garyx mcp import` does with each server that it found.
import { existsSync } from 'node:fs';
import { isAbsolute, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { isObject, type JsonObject, objectOr } from '../base/json.ts';
import { BUILT_IN_SERVER } from '../protocol/mcp-servers.ts';
import type { Finding } from './conform.ts';
import { formatKey, jsonAsText, valueAt } from './keys.ts';
import type { FoundServer } from './other-clients.ts';
import type { Surroundings } from './paths.ts';
import { Secrets } from './secrets.ts';
import { legalServerName, resolveServer, serverEntries } from './servers.ts';
import { impliedTransport, respellServer } from './spellings.ts';
import { WORKSPACE } from './variables.ts';

const LOOPBACK_URL = /\/\/(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\]):(\d+)\//;

interface ImportStep {
  name: string;
  file: string;
  /** What to write. Undefined if the server is skipped. */
  entry: JsonObject | undefined;
  /** Its command line or URL, without secrets. */
  target: string;
  /** Why it is skipped, or what to know about it. */
  notes: string[];
}

/** `root` is the value of garyx.json, and `ports` are those that the gateway may be on. */
export function planImport(
  found: FoundServer[],
  root: JsonObject,
  ports: number[],
  around: Surroundings,
): ImportStep[] {
  const taken = new Map(
    serverEntries(root).map(({ name, written }) => [name, respellServer(objectOr(written), [])]),
  );
  return found.map(({ name: theirName, written, source }) => {
    const name = legalServerName(theirName);
    const faults: Finding[] = [];
    const entry = respellServer(objectOr(written), [name], faults);
    if (entry.transport === impliedTransport(entry)) delete entry.transport;
    if (source.project) anchorPaths(entry, source.project);

    const target = describeTarget(entry, around);
    const step = { name, file: source.file, target };
    const skip = (...notes: string[]) => ({ ...step, entry: undefined, notes });
    if (theirName === BUILT_IN_SERVER || pointsAtGaryx(target, ports)) {
      return { ...skip('It points back at Garyx.'), name: theirName };
    }

    const findings = [...faults, ...resolveServer(entry, [name], around).findings];
    const explain = ({ path, message }: Finding) =>
      path.length > 1 ? `${formatKey(path.slice(1))}: ${message}` : `It ${message}`;
    const invalid = findings.filter(({ kind }) => kind === 'invalid');
    if (invalid.length > 0) return skip(...invalid.map(explain));

    const notes = name === theirName ? [] : [`Renamed from "${theirName}".`];
    if (entry.enabled === false) notes.push('Disabled, as it is there.');
    for (const finding of findings) {
      if (finding.kind === 'unknown') notes.push(leaveOut(entry, finding));
      else notes.push(`Off for now. ${explain(finding)}`);
    }

    const twin = [...taken].find(([, other]) => isDeepStrictEqual(other, entry))?.[0];
    if (twin) return skip(twin === name ? 'You have it already.' : `You have it as "${twin}".`);
    if (taken.has(name)) return skip('A server with other settings has this name.');
    taken.set(name, entry);
    return { ...step, entry, notes };
  });
}

function leaveOut(entry: JsonObject, { path }: Finding): string {
  const parent = valueAt(entry, path.slice(1, -1));
  if (isObject(parent)) delete parent[String(path.at(-1))];
  return `Left out: ${formatKey(path.slice(1))}, which Garyx does not have.`;
}

/** A project's server goes on finding its own files, whatever the thread's workspace is. */
function anchorPaths(entry: JsonObject, project: string): void {
  const isRelative = (path: unknown): path is string =>
    typeof path === 'string' && !isAbsolute(path) && !/^[~$]/.test(path);
  if (typeof entry.env_file === 'string') {
    entry.env_file = entry.env_file.replace(WORKSPACE, () => project);
  }
  for (const key of ['env_file', 'working_dir']) {
    if (isRelative(entry[key])) entry[key] = resolve(project, entry[key]);
  }
  const namesProjectFile = [entry.command, entry.args]
    .flat()
    .some(
      (word) =>
        isRelative(word) && /\w[./]|[./]\w/.test(word) && existsSync(resolve(project, word)),
    );
  if (namesProjectFile) entry.working_dir ??= project;
}

function describeTarget(entry: JsonObject, { env }: Surroundings): string {
  const secrets = new Secrets(env);
  secrets.scan(entry);
  const words = [entry.url, entry.command, entry.args].flat().filter((word) => word !== undefined);
  return String(secrets.mask(words.map(jsonAsText).join(' ')));
}

function pointsAtGaryx(target: string, ports: number[]): boolean {
  const port = LOOPBACK_URL.exec(target)?.[1];
  return /\/mcp\/thread(::|%3A%3A)/i.test(target) || ports.includes(Number(port));
}
