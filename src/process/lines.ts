const LINE_FEED = 0x0a;
/** How much of each end of an oversized line is kept, so that a reader can tell what it was. */
const EXCERPT_BYTES = 1024;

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
  #parts: Buffer[] = [];
  #bytes = 0;
  /** Set once the current line is over the limit; `#parts` then holds its tail alone. */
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
    this.#parts.push(part);
    this.#bytes += part.length;
    if (this.#bytes <= this.handlers.maxBytes) return;

    if (this.#head === undefined) this.handlers.onOverflow?.();
    const kept = Buffer.concat(this.#parts);
    this.#head ??= kept.toString('utf8', 0, EXCERPT_BYTES);
    this.#parts = [Buffer.from(kept.subarray(-EXCERPT_BYTES))];
  }

  #finishLine(): void {
    const [first] = this.#parts;
    const text = (
      first && this.#parts.length === 1 ? first : Buffer.concat(this.#parts)
    ).toString();
    const head = this.#head;
    const bytes = this.#bytes;
    this.#parts = [];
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
