// What a person has put together and not yet sent. It outlasts a change of view, and a reload too,
// but for the content of its files: no storage of the tab has room for that.
import { tryParseJson } from '../../../../src/base/json.ts';
import { session } from '../../lib/session.ts';
import { forgetAll, recall, remember } from '../../lib/storage.ts';
import { Store, useStore } from '../../lib/store.ts';

export interface Unsent {
  text: string;
  files: File[];
  /** The names of the files that a reload has dropped. */
  lostFiles: string[];
  /** The fields of a form that goes with the message. */
  options: Record<string, string>;
  /** Each edit changes it, so sending again what may have arrived never runs it twice. */
  idempotencyKey: string;
}

type Saved = Omit<Unsent, 'files'>;

const NOTHING = { text: '', files: [], lostFiles: [], options: {} };
const stores = new Map<string, Store<Unsent>>();

// A session that merely expired keeps them, for whoever signs in again.
session.subscribe(() => {
  const now = session.get();
  if (now.state !== 'closed' || now.reason) return;
  forgetAll('sessionStorage', 'unsent.');
  stores.clear();
});

type Edit = (change: (unsent: Unsent) => Partial<Unsent>) => void;

export function useUnsent(name: string): [Unsent, Edit] {
  const store = stores.get(name) ?? new Store(restore(name));
  stores.set(name, store);
  const edit: Edit = (change) => {
    store.set({ ...store.get(), ...change(store.get()), idempotencyKey: newKey() });
    save(name, store.get());
  };
  return [useStore(store), edit];
}

function save(name: string, { files, ...unsent }: Unsent): void {
  const lostFiles = [...unsent.lostFiles, ...files.map((file) => file.name)];
  const saved: Saved = { ...unsent, lostFiles };
  const isEmpty = [unsent.text, ...lostFiles, ...Object.values(unsent.options)].every((it) => !it);
  remember('sessionStorage', `unsent.${name}`, isEmpty ? undefined : JSON.stringify(saved));
}

function restore(name: string): Unsent {
  const saved = tryParseJson<Saved>(recall('sessionStorage', `unsent.${name}`) ?? '');
  return { ...NOTHING, idempotencyKey: newKey(), ...saved };
}

function newKey(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join('-');
}
