const LINE_FEED = 0x0a;
/** How much of each end of an oversized line is kept, so that a reader can tell what it was. */
const EXCERPT_BYTES = 1024;
const NOTHING = Buffer.alloc(0);

export interface OversizedLine {
  head: string;
  tail: string;
  bytes: number;
}

export interface LineHandlers {
  maxBytes: number;
  onLine(line: string): void;
  /** Called in place of `onLine` once a line longer than `maxBytes` has ended. */
  onOversized?(line: OversizedLine): void;
  /** Called as soon as a line passes `maxBytes`, since it may never end. */
  onOverflow?(): void;
}

/**
 * Splits bytes into lines in linear time and bounded memory. Node's readline has no size limit,
 * and also breaks on Unicode separators that a JSON string may contain.
 */
export class LineSplitter {
  #kept: Buffer = NOTHING;
  /** Holds `#kept` once it has several parts. Joining a long line at its end would be one long step. */
  #room = NOTHING;
  #bytes = 0;
  /** Set once the current line is over the limit; `#kept` then holds its tail alone. */
  #head: string | undefined;

  constructor(private readonly handlers: LineHandlers) {}

  push(chunk: Buffer): void {
    let start = 0;
    for (let end = chunk.indexOf(LINE_FEED); end !== -1; end = chunk.indexOf(LINE_FEED, start)) {
      this.#keep(chunk.subarray(start, end));
      this.#finishLine();
      start = end + 1;
    }
    if (start < chunk.length) this.#keep(chunk.subarray(start));
  }

  /** Delivers a last line that has no line feed. */
  end(): void {
    if (this.#bytes > 0) this.#finishLine();
  }

  #keep(part: Buffer): void {
    this.#kept = this.#kept.length === 0 ? part : this.#append(part);
    this.#bytes += part.length;
    if (this.#bytes <= this.handlers.maxBytes) return;

    if (this.#head === undefined) this.handlers.onOverflow?.();
    this.#head ??= this.#kept.toString('utf8', 0, EXCERPT_BYTES);
    this.#kept = Buffer.from(this.#kept.subarray(-EXCERPT_BYTES));
    this.#room = NOTHING;
  }

  #append(part: Buffer): Buffer {
    const length = this.#kept.length + part.length;
    if (length > this.#room.length) {
      this.#room = Buffer.allocUnsafe(
        Math.max(length, Math.min(2 * length, this.handlers.maxBytes)),
      );
      this.#kept.copy(this.#room);
    }
    part.copy(this.#room, this.#kept.length);
    return this.#room.subarray(0, length);
  }

  #finishLine(): void {
    const text = this.#kept.toString();
    const head = this.#head;
    const bytes = this.#bytes;
    this.#kept = NOTHING;
    this.#room = NOTHING;
    this.#bytes = 0;
    this.#head = undefined;

    if (head !== undefined) this.handlers.onOversized?.({ head, tail: text, bytes });
    else this.handlers.onLine(text.endsWith('\r') ? text.slice(0, -1) : text);
  }
}

export function readLines(stream: NodeJS.ReadableStream, handlers: LineHandlers): void {
  const splitter = new LineSplitter(handlers);
  stream.on('data', (chunk: Buffer) => splitter.push(chunk));
  stream.on('end', () => splitter.end());
}
