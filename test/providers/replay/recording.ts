// A recording is JSON lines, in the order in which the adapter saw them. The first names the CLI's
// release, and each of the others is one of these:
//
//   {"start": {cwd, args, env}}   the adapter starts the CLI, and adds these variables
//   {"adapter": message}          the adapter writes a line
//   {"cli": message}              the CLI writes a line
//   {"stop": true}                the adapter ends the CLI
//   {"exit": {code, stderr}}      the CLI ends by itself
import { readFileSync } from 'node:fs';

const ID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}|(?<=(msg|toolu|call|resp)_)[\da-f]{32}/g;

export const recordingUrl = (cli, name) =>
  new URL(`recordings/${cli.id}/${name}.jsonl`, import.meta.url);

export function pinnedRelease(cli) {
  const manifest = readFileSync(new URL('../../full/package.json', import.meta.url), 'utf8');
  return `${cli.package}@${JSON.parse(manifest).dependencies[cli.package]}`;
}

/** How a CLI is started, without the variables that the session's environment already held. */
export function startOf({ cwd, args, env }, sessionEnv) {
  const added = Object.entries(env).filter(([name]) => !(name in sessionEnv));
  return { cwd, args, env: Object.fromEntries(added) };
}

/** Swaps what differs from run to run for names such as `<root>` and `<cli-id-1>`, and back. */
export class Placeholders {
  readonly #names = new Map<string, string>();
  readonly #counts = { adapter: 0, cli: 0 };

  constructor(known: Record<string, string>) {
    for (const [name, value] of Object.entries(known)) this.#names.set(value, `<${name}>`);
  }

  /** Each side's ids are numbered apart, since a replay makes only the adapter's afresh. */
  hide(entry, author: 'adapter' | 'cli') {
    let json = JSON.stringify(entry);
    for (const [value, name] of this.#names) json = json.replaceAll(value, name);
    return JSON.parse(
      json.replace(ID, (id) => {
        if (!this.#names.has(id)) this.#names.set(id, `<${author}-id-${++this.#counts[author]}>`);
        return this.#names.get(id);
      }),
    );
  }

  reveal(entry) {
    let json = JSON.stringify(entry);
    for (const [value, name] of this.#names) json = json.replaceAll(name, value);
    return JSON.parse(json);
  }
}
