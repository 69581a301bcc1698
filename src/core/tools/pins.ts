// Remembers what each server's tools said when they were first seen, and notices when they change.
//
// A server may rightly describe itself differently in each workspace. So a definition that is first
// met in a new workspace is held against a control: what the server lists now in an empty folder. If
// the tool has not changed there, the difference is the workspace's, and is accepted for that one.
//
// A change leaves the record when it is accepted, taken back, or forgotten with its workspace. A
// session that began earlier may still list it, so every listing in use is then judged again.

import { oneLine, revealHidden } from '../../base/text.ts';
import type { LiveConfig } from '../../config/live.ts';
import type {
  ChangedToolCount,
  ChangedToolList,
  ChangedToolQuery,
} from '../../protocol/changed-tools.ts';
import { GaryxError } from '../../protocol/errors.ts';
import type { Journal, Transaction } from '../journal/journal.ts';
import type { Store, Tables } from '../journal/store.ts';
import type { DefinedPin, Pin } from '../journal/tables/pins.ts';
import type { Grant } from './grants.ts';
import { unknownServer } from './upstreams.ts';

const MAX_PLACES = 100;
/** Past this, further changes are held like the rest, but are recorded only once there is room. */
const MAX_CHANGES = 2000;
const NAMES_TOLD = 10;

export type Definition = Pick<DefinedPin, 'tool' | 'digest' | 'definition'>;

/** What one server has listed in one place. */
export interface Sighting extends Pick<Pin, 'server' | 'place'> {
  tools: readonly Definition[];
  /** It has been judged before, so it cannot show that the server has since taken a change back. */
  isRepeat: boolean;
}

/** The same server in an empty folder, just now. */
export interface Control {
  tools: readonly Definition[];
  changed: ReadonlySet<string>;
}

interface Dependencies {
  store: Store;
  journal: Journal;
  config: LiveConfig;
  onChange(tx: Transaction, server: string, text: string): Promise<void>;
}

export class Pins {
  constructor(private readonly deps: Dependencies) {}

  /** Records what is news, and gives the tools that are not as they were accepted. */
  async vet(sighting: Sighting, takeControl: () => Promise<Control>): Promise<Set<string>> {
    const { store, journal } = this.deps;
    const { isFirst, isNewPlace, unknown, superseded, changed } = await compare(store, sighting);
    if (!isNewPlace && unknown.length + superseded.length === 0) return changed;

    const isInDoubt = isNewPlace && !isFirst && unknown.length > 0 && sighting.place !== '';
    const control = isInDoubt ? await takeControl() : undefined;
    return journal.commit((tx) => this.#record(tx, sighting, control));
  }

  /** The first thread that meets a change is told of it, and no other. A client's log always is. */
  tell({ threadId, runId, client }: Grant, server: string, changed: string[]): Promise<void> {
    client?.tell(this.#describe(server, changed));
    return this.deps.journal.commit(async (tx) => {
      const tools = (await tx.threads.get(threadId)) ? await tx.pins.markTold(server) : [];
      if (tools.length === 0) return;
      const notice = { code: 'mcp_tools_changed', message: this.#describe(server, tools) };
      await tx.record({ type: 'notice', thread_id: threadId, run_id: runId, ...notice });
    });
  }

  isHolding(server: string): boolean {
    return this.deps.config.current.mcp_servers[server]?.on_change === 'hold';
  }

  async list(query: ChangedToolQuery): Promise<ChangedToolList> {
    const servers = query.server === undefined ? this.#servers : [this.#require(query.server)];
    const { changed_tools, next_cursor } = await this.deps.store.pins.changes(servers, query);
    const withState = changed_tools.map((one) => ({ ...one, held: this.isHolding(one.server) }));
    return { changed_tools: withState, next_cursor };
  }

  async count(): Promise<ChangedToolCount[]> {
    return (await this.deps.store.pins.countChanges())
      .filter(({ server }) => this.#servers.includes(server))
      .map((one) => ({ ...one, held: this.isHolding(one.server) }));
  }

  /** By digest, so that what is accepted is what was read, whatever the server has listed since. */
  accept(server: string, digests: readonly string[]): Promise<string[]> {
    this.#require(server);
    return this.deps.journal.commit(async (tx) => {
      const tools = await tx.pins.accept(server, digests);
      tx.signal('tool_changes_cleared', server);
      if (tools.length === new Set(digests).size) return tools;
      const message =
        'A tool has changed again, or was accepted already. Nothing was accepted now.';
      throw new GaryxError('conflict', `${message} See \`garyx mcp review ${server}\`.`);
    });
  }

  /** Calls back when some of a server's changes have left the record. */
  onCleared(listener: (server: string) => void): void {
    this.deps.journal.broadcast.onSignal('tool_changes_cleared', listener);
  }

  async #record(tx: Transaction, sighting: Sighting, control?: Control): Promise<Set<string>> {
    const { server, place } = sighting;
    const { pins, isFirst, isNewPlace, unknown, superseded, changed } = await compare(tx, sighting);
    if (isNewPlace) await tx.pins.addPlace(server, place, MAX_PLACES, this.isHolding(server));
    for (const pin of superseded) await tx.pins.delete(pin);
    const recorded = countChanges(pins);
    if (recorded > 0 && countChanges(await tx.pins.of(server, place)) < recorded) {
      tx.signal('tool_changes_cleared', server);
    }

    const everywhere = new Set(control?.tools.map(({ digest }) => digest));
    const stateOf = ({ tool, digest }: Definition): Pin['state'] => {
      if (isFirst) return 'accepted';
      const isLocal = isNewPlace && !everywhere.has(digest) && !control?.changed.has(tool);
      return isLocal ? 'local' : 'changed';
    };
    const lastAccepted = new Map(pins.filter(isAccepted).map((pin) => [pin.tool, pin]));
    let room = MAX_CHANGES - recorded;
    const added: DefinedPin[] = [];
    for (const definition of unknown) {
      const state = stateOf(definition);
      const pin = { ...definition, server, place, state, seen_at: tx.now, earlier: null };
      if (state !== 'changed') {
        added.push(pin);
        continue;
      }
      changed.add(pin.tool);
      const before = lastAccepted.get(pin.tool);
      if (room-- > 0)
        added.push({ ...pin, earlier: before ? await tx.pins.definitionOf(before) : null });
    }
    await tx.pins.insert(added);

    const news = added.filter((pin) => !isAccepted(pin)).map(({ tool }) => tool);
    if (news.length > 0) await this.deps.onChange(tx, server, this.#describe(server, news));
    return changed;
  }

  #describe(server: string, tools: string[]): string {
    const names = tools.slice(0, NAMES_TOLD).map((tool) => revealHidden(oneLine(tool, 64)));
    const more = tools.length > NAMES_TOLD ? ` and ${tools.length - NAMES_TOLD} more` : '';
    const effect = this.isHolding(server)
      ? 'Agents go without them until you accept them with'
      : 'Agents get them as they are now. To see the difference, run';
    return `The MCP server "${server}" has new or changed tools: ${names.join(', ')}${more}. ${effect} \`garyx mcp review ${server}\`.`;
  }

  get #servers(): string[] {
    return Object.keys(this.deps.config.current.mcp_servers);
  }

  #require(server: string): string {
    if (this.#servers.includes(server)) return server;
    throw unknownServer(server);
  }
}

async function compare(tables: Tables, { server, place, tools, isRepeat }: Sighting) {
  const pins = await tables.pins.of(server, place);
  const known = new Set(pins.map(({ digest }) => digest));
  const accepted = new Set(pins.filter(isAccepted).map(({ digest }) => digest));
  const listed = new Map(tools.map(({ tool, digest }) => [tool, digest]));
  const isRecordedChange = ({ digest }: Definition) => known.has(digest) && !accepted.has(digest);
  return {
    pins,
    isFirst: pins.length === 0,
    isNewPlace: !(await tables.pins.hasPlace(server, place)),
    unknown: tools.filter(({ digest }) => !known.has(digest)),
    changed: new Set(tools.filter(isRecordedChange).map(({ tool }) => tool)),
    /** Changes that the server has taken back, or has changed again. */
    superseded: pins.filter(
      (pin) =>
        !isRepeat &&
        !isAccepted(pin) &&
        pin.place === place &&
        pin.digest !== (listed.get(pin.tool) ?? pin.digest),
    ),
  };
}

function countChanges(pins: Pin[]): number {
  return pins.filter((pin) => !isAccepted(pin)).length;
}

function isAccepted({ state }: Pin): boolean {
  return state === 'accepted' || state === 'local';
}
