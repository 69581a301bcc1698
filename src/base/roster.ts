/**
 * The calls in flight on something long-lived. A Set would do, but V8 leaves a Set's outgrown tables
 * to the full collector with their members in them, which keeps every ended call in memory till then.
 */
export class Roster<Member> {
  readonly #members: Member[] = [];

  get size(): number {
    return this.#members.length;
  }

  /** A copy, oldest first. */
  get all(): Member[] {
    return [...this.#members];
  }

  add(member: Member): void {
    this.#members.push(member);
  }

  /** False if it was not there. */
  delete(member: Member): boolean {
    const index = this.#members.indexOf(member);
    if (index !== -1) this.#members.splice(index, 1);
    return index !== -1;
  }

  find(isWanted: (member: Member) => boolean): Member | undefined {
    return this.#members.find(isWanted);
  }
}
