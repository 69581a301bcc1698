import { closeSync, fstatSync, openSync, readSync, statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { systemCodeOf } from '../base/errors.ts';
import { logFiles } from '../config/log-files.ts';

const POLL_MS = 200;
const LINE_FEED = 0x0a;

interface TailOptions {
  count: number;
  isWanted(line: string): boolean;
  /** Goes on with new lines until this aborts. */
  followUntil?: AbortSignal;
}

/** The log's last wanted lines, oldest first, from as many of its files as that takes. */
export async function* tailLog(folder: string, { count, isWanted, followUntil }: TailOptions) {
  const { current, older } = logFiles(folder);
  let file = LogFile.open(current);
  try {
    let lines = file?.newLines().filter(isWanted) ?? [];
    for (const path of older) {
      if (lines.length >= count) break;
      const earlier = LogFile.open(path);
      lines = (earlier?.newLines().filter(isWanted) ?? []).concat(lines);
      earlier?.close();
    }
    yield* lines.slice(-count);

    while (followUntil && !followUntil.aborted) {
      await sleep(POLL_MS);
      // Asked first, so that the last lines of a rotated file are read before it is let go.
      const isReplaced = !file?.isAt(current);
      yield* file?.newLines().filter(isWanted) ?? [];
      if (!isReplaced) continue;
      file?.close();
      file = LogFile.open(current);
    }
  } finally {
    file?.close();
  }
}

class LogFile {
  #position = 0;

  private constructor(private readonly descriptor: number) {}

  static open(path: string): LogFile | undefined {
    try {
      return new LogFile(openSync(path, 'r'));
    } catch (error) {
      if (systemCodeOf(error) === 'ENOENT') return undefined;
      throw error;
    }
  }

  /** The whole lines written since the last call. */
  newLines(): string[] {
    const { size } = fstatSync(this.descriptor);
    if (size < this.#position) this.#position = 0;
    const bytes = Buffer.alloc(size - this.#position);
    readSync(this.descriptor, bytes, { position: this.#position });
    const end = bytes.lastIndexOf(LINE_FEED) + 1;
    this.#position += end;
    return bytes.toString('utf8', 0, end).split('\n').filter(Boolean);
  }

  isAt(path: string): boolean {
    return statSync(path, { throwIfNoEntry: false })?.ino === fstatSync(this.descriptor).ino;
  }

  close(): void {
    closeSync(this.descriptor);
  }
}
