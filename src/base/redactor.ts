export const REDACTED = '[redacted]';

/** Shorter values turn up in ordinary text, where replacing them would do more harm than good. */
const SHORTEST_SECRET = 8;

/** Removes known secrets from text. It never forgets one: a replaced key may still be valid. */
export class Redactor {
  /** Longest first, so that a secret which contains another goes whole. */
  #spellings: string[] = [];

  add(secret: string): void {
    if (secret.length < SHORTEST_SECRET) return;
    const inJson = JSON.stringify(secret).slice(1, -1);
    const inUrl = encodeURIComponent(Buffer.from(secret).toString());
    const spellings = new Set([...this.#spellings, secret, inJson, inUrl]);
    this.#spellings = [...spellings].sort((a, b) => b.length - a.length);
  }

  text(text: string): string {
    let clean = text;
    for (const spelling of this.#spellings) {
      if (clean.includes(spelling)) clean = clean.replaceAll(spelling, REDACTED);
    }
    return clean;
  }

  /** Redacts every string and key of a JSON value. Parts without a secret are not copied. */
  json<Value>(value: Value): Value {
    return this.#holdsSecret(value) ? (this.#redacted(value) as Value) : value;
  }

  /** For text that arrives in pieces: holds back an ending that may be the start of a secret. */
  stream(): (piece: string) => string {
    let held = '';
    return (piece) => {
      const text = held + piece;
      const safeLength = this.#safeLength(text);
      held = text.slice(safeLength);
      return this.text(text.slice(0, safeLength));
    };
  }

  /** The length of the longest prefix that ends inside no secret, whole or begun. */
  #safeLength(text: string): number {
    let end = text.length;
    const reach = this.#spellings[0]?.length ?? 0;
    for (let start = end - 1; start >= 0 && start > end - reach; start--) {
      const crossesEnd = (spelling: string) =>
        start + spelling.length > end &&
        spelling[0] === text[start] &&
        spelling.startsWith(text.slice(start, start + spelling.length));
      if (this.#spellings.some(crossesEnd)) end = start;
    }
    return end;
  }

  /** Every event and tool result comes through here, so it builds nothing. */
  #holdsSecret(value: unknown): boolean {
    if (typeof value === 'string') return this.text(value) !== value;
    if (typeof value !== 'object' || value === null) return false;
    if (Array.isArray(value)) return value.some((item) => this.#holdsSecret(item));
    for (const key in value) {
      if (this.#holdsSecret(key) || this.#holdsSecret(value[key as keyof object])) return true;
    }
    return false;
  }

  #redacted(value: unknown): unknown {
    if (typeof value === 'string') return this.text(value);
    if (Array.isArray(value)) return value.map((item) => this.json(item));
    const entries = Object.entries(value as object).map(([key, item]) => [
      this.text(key),
      this.json(item),
    ]);
    return Object.fromEntries(entries);
  }
}
