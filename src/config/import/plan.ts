// Decides what `garyx mcp import` does with each server that it found.
import { isDeepStrictEqual } from 'node:util';
import { isObject, type JsonObject, objectOr } from '../../base/json.ts';
import { BUILT_IN_SERVER } from '../../protocol/mcp-servers.ts';
import type { Finding } from '../conform.ts';
import { formatKey, jsonAsText, valueAt } from '../keys.ts';
import type { Surroundings } from '../paths.ts';
import { Secrets } from '../secrets/secrets.ts';
import { resolveServer, serverEntries } from '../servers/servers.ts';
import { impliedTransport, respellServer } from '../servers/spellings.ts';
import { anchorPaths } from './anchor.ts';
import type { FoundServer } from './client.ts';
import { namesFor } from './names.ts';
import { applyLimits, describeRules } from './rules.ts';

/** A run's endpoint, or `garyx mcp serve` however it is started. `claude mcp serve` is another. */
const OWN_SERVER = /\/mcp\/thread(::|%3A%3A)|(garyx(@\S*)?|bin\.js)['"]? mcp serve\b/i;
const LOOPBACK_URL = /\/\/(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\]):(\d+)\//;

/** The one restriction that no file states, and so none can hand over. */
export const UNASKED =
  'Most clients ask before a tool runs. Garyx asks only where a server has an "ask" rule.';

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
  return found.map(({ name: theirName, written, source, limits }) => {
    const faults: Finding[] = [];
    const respelt = respellServer(objectOr(written), [theirName], faults);
    const { entry, notes: pathNotes } = anchorPaths(respelt, source, around.env);
    if (entry.transport === impliedTransport(entry)) delete entry.transport;
    const ruleNotes = applyLimits(entry, limits);
    const name = chooseName(theirName, entry, taken);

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
    if (invalid.length > 0) return skip(...invalid.map(explain), ...(limits.notes ?? []));

    const notes = name === theirName ? [] : [`Renamed from "${theirName}".`];
    if (entry.enabled === false) notes.push('It arrives disabled.');
    const rules = describeRules(entry);
    notes.push(...(rules ? [`Rules: ${rules}.`] : []), ...ruleNotes, ...pathNotes);
    const { client_id, redirect_uri } = objectOr(entry.oauth);
    if (client_id && !redirect_uri) {
      notes.push('If its OAuth client has a fixed redirect, set oauth.redirect_uri.');
    }
    for (const finding of findings) {
      if (finding.kind === 'unknown') notes.push(leaveOut(entry, finding));
      else notes.push(`Off for now. ${explain(finding)}`);
    }

    const asRead = respellServer(entry, []);
    const twin = [...taken].find(([, other]) => isDeepStrictEqual(other, asRead))?.[0];
    if (twin) return skip(twin === name ? 'You have it already.' : `You have it as "${twin}".`);
    const holder = taken.get(name);
    if (holder) {
      const lost =
        rules && rules !== describeRules(holder)
          ? [`That one does not get these rules: ${rules}.`]
          : [];
      return skip('A server with other settings has this name.', ...lost);
    }
    taken.set(name, asRead);
    return { ...step, entry, notes };
  });
}

/** A longer name is for a different server, and not for the same one with other settings. */
function chooseName(theirs: string, entry: JsonObject, taken: Map<string, JsonObject>): string {
  const reach = ({ url, command, args }: JsonObject) => JSON.stringify([url, command, args]);
  const names = namesFor(theirs);
  return names.find((name) => reach(taken.get(name) ?? entry) === reach(entry)) ?? names[0];
}

function leaveOut(entry: JsonObject, { path }: Finding): string {
  const parent = valueAt(entry, path.slice(1, -1));
  if (isObject(parent)) delete parent[String(path.at(-1))];
  return `Left out: ${formatKey(path.slice(1))}, which Garyx does not have.`;
}

function describeTarget(entry: JsonObject, { env }: Surroundings): string {
  const secrets = new Secrets(env);
  secrets.scan(entry);
  const words = [entry.url, entry.command, entry.args].flat().filter((word) => word !== undefined);
  return String(secrets.mask(words.map(jsonAsText).join(' ')));
}

function pointsAtGaryx(target: string, ports: number[]): boolean {
  const port = LOOPBACK_URL.exec(target)?.[1];
  return OWN_SERVER.test(target) || ports.includes(Number(port));
}
