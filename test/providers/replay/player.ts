import { deepStrictEqual } from 'node:assert';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { PassThrough } from 'node:stream';
import { finished } from 'node:stream/promises';
import { setImmediate as nextTick } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { deferred } from '../../../src/base/deferred.ts';
import { readLines } from '../../../src/process/lines.ts';
import { PATIENCE_MS } from '../../support/patience.ts';
import { Placeholders, pinnedRelease, recordingUrl, startOf } from './recording.ts';

/**
 * Stands in for the supervisor, and for each CLI that it would start. The adapter must do exactly
 * what it did in the recording, in the same order, and the CLI says nothing ahead of its cue.
 */
export class Player {
  readonly #path: string;
  readonly #entries;
  readonly #placeholders: Placeholders;
  readonly #departure = deferred<never>();
  #played = 0;

  constructor(cli, name, root) {
    this.#path = fileURLToPath(recordingUrl(cli, name));
    const lines = readFileSync(this.#path, 'utf8').trimEnd().split('\n');
    this.#entries = lines.map((line) => JSON.parse(line));
    this.#placeholders = new Placeholders({ root });
    this.#check({ release: pinnedRelease(cli) });
  }

  /** Rejects as soon as the adapter departs from the recording, or if it leaves any unplayed. */
  async watch(scenario) {
    await Promise.race([this.#departure.promise, scenario()]);
    if (this.#played < this.#entries.length) throw this.#error('the adapter did nothing more.');
  }

  async spawn(options) {
    const actions = new PassThrough({ objectMode: true });
    const exit = deferred();
    const child = {
      stdin: new PassThrough(),
      stdout: new PassThrough(),
      running: true,
      stderrTail: '',
      exited: exit.promise,
      stop() {
        actions.write({ stop: true });
        return exit.promise;
      },
      stopBecause: () => child.stop(),
      endingJobs: (_reason, work) => work(),
      watch: () => () => {},
    };
    actions.write({ start: startOf(options, {}) });
    readLines(child.stdin, {
      maxBytes: Number.POSITIVE_INFINITY,
      onLine: (line) => actions.write({ adapter: JSON.parse(line) }),
    });
    this.#play(child, actions).then(exit.resolve, this.#departure.reject);
    return child;
  }

  async #play(child, actions) {
    for (;;) {
      // As from a pipe, each line comes in a turn of the event loop of its own.
      await nextTick();
      const { cli, exit, stop } = this.#placeholders.reveal(this.#entries[this.#played] ?? {});
      if (cli || exit) this.#played += 1;
      else this.#check(await this.#nextOf(actions));

      if (cli) child.stdout.write(`${JSON.stringify(cli)}\n`);
      if (exit || stop) {
        Object.assign(child, { running: false, stderrTail: exit?.stderr ?? '' });
        await finished(child.stdout.end());
        return exit ? { code: exit.code, signal: null } : { code: null, signal: 'SIGTERM' };
      }
    }
  }

  async #nextOf(actions) {
    const signal = AbortSignal.timeout(PATIENCE_MS);
    for (;;) {
      const action = actions.read();
      if (action) return this.#placeholders.hide(action, 'adapter');
      await once(actions, 'readable', { signal }).catch(() => {
        throw this.#error('the adapter is silent.');
      });
    }
  }

  #check(actual) {
    try {
      deepStrictEqual(actual, this.#entries[this.#played]);
    } catch (difference) {
      throw this.#error(difference.message);
    }
    this.#played += 1;
  }

  #error(cause) {
    const recorded = JSON.stringify(this.#entries[this.#played]) ?? 'nothing more';
    return new Error(
      `The replay departs from ${this.#path}:${this.#played + 1}: ${cause}\n` +
        `Recorded: ${recorded}\nIf the change is meant, run \`npm run record\`.`,
    );
  }
}
