import { type FSWatcher, unwatchFile, watch, watchFile } from 'node:fs';
import { basename, dirname } from 'node:path';
import { linkTarget } from './file.ts';

/** Editors save in several steps. This long a quiet means that one has finished. */
const SETTLE_MS = 100;
const FALLBACK_POLL_MS = 2000;

/**
 * Calls `onChange` when the file may have changed, and once soon after the start. It watches
 * folders, since many editors replace a file instead of writing to it.
 */
export function watchForChanges(path: string, onChange: () => void): () => void {
  let watchers: FSWatcher[] = [];
  let timer: NodeJS.Timeout | undefined;

  const release = () => {
    for (const watcher of watchers) watcher.close();
    watchers = [];
    unwatchFile(path, schedule);
  };
  const poll = () => watchFile(path, { persistent: false, interval: FALLBACK_POLL_MS }, schedule);
  const arm = () => {
    release();
    try {
      for (const file of new Set([path, linkTarget(path)])) {
        const watcher = watch(dirname(file), { persistent: false }, (_event, name) => {
          if (!name || name === basename(file)) schedule();
        });
        watchers.push(watcher.on('error', poll));
      }
    } catch {
      // The folder is not there yet, or the system has run out of watches.
      poll();
    }
  };
  function schedule() {
    clearTimeout(timer);
    timer = setTimeout(() => {
      // A symlink may lead somewhere else by now.
      arm();
      onChange();
    }, SETTLE_MS).unref();
  }

  schedule();
  return () => {
    clearTimeout(timer);
    release();
  };
}
