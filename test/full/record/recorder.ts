import { readLines } from '../../../src/process/lines.ts';
import { startOf } from '../../providers/replay/recording.ts';
import { tidy } from './tidy.ts';

/** Stands before the supervisor, and notes what passes between an adapter and the CLIs it starts. */
export class Recorder {
  readonly entries = [];

  constructor(
    private readonly supervisor,
    private readonly sessionEnv,
    private readonly placeholders,
  ) {}

  async spawn(options) {
    const child = await this.supervisor.spawn(options);
    let hasEnded = false;
    const note = (author, entry) => {
      if (!hasEnded) this.entries.push(this.placeholders.hide(entry, author));
      hasEnded ||= 'stop' in entry || 'exit' in entry;
    };

    note('adapter', { start: startOf(options, this.sessionEnv) });
    before(child.stdin, 'write', (line) => note('adapter', { adapter: JSON.parse(line) }));
    before(child, 'stop', () => note('adapter', { stop: true }));
    readLines(child.stdout, {
      maxBytes: Number.POSITIVE_INFINITY,
      onLine(line) {
        const cli = tidy(JSON.parse(line));
        if (cli) note('cli', { cli });
      },
    });
    void child.exited.then(({ code }) => note('cli', { exit: { code, stderr: child.stderrTail } }));
    return child;
  }
}

function before(object, method, listener) {
  const original = object[method].bind(object);
  object[method] = (...args) => {
    listener(...args);
    return original(...args);
  };
}
