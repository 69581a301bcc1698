const POLLS_AT_ONCE_FOR_A_SERVER = 8;

interface Line {
  waiting: (() => void)[];
  working: number;
}

/** Each server has a line of its own, so one that hangs delays only its own watches. */
export class PollQueue {
  readonly #lines = new Map<string, Line>();

  /** Runs `poll` once the server has room for it. */
  async run<Result>(server: string, poll: () => Promise<Result>): Promise<Result> {
    const line = this.#lines.get(server) ?? { waiting: [], working: 0 };
    this.#lines.set(server, line);
    if (line.working < POLLS_AT_ONCE_FOR_A_SERVER) line.working++;
    else await new Promise<void>((takeOver) => line.waiting.push(takeOver));
    try {
      return await poll();
    } finally {
      const next = line.waiting.shift();
      if (next) next();
      else if (--line.working === 0) this.#lines.delete(server);
    }
  }
}
