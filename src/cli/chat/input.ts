import { EventEmitter, on } from 'node:events';
import { clearScreenDown, createInterface, cursorTo, type Key, moveCursor } from 'node:readline';
import { hasTerminal } from '../shared/output.ts';
import { onSignals } from '../shared/signals.ts';

/** Where a chat's messages come from: a person at a terminal, or a pipe. */
export interface ChatInput {
  readonly interactive: boolean;
  readonly messages: AsyncIterable<string>;
  /** Whether the prompt holds the last line, so that only whole lines can be printed. */
  readonly prompting: boolean;
  /** Calls `print` with the prompt out of the way, and brings it back unless a reply is due. */
  update(print?: () => void): void;
  close(): void;
}

interface ChatHooks {
  isBusy(): boolean;
  /** The prompt is about to show, and needs a line of its own. */
  beforePrompt(): void;
  onCtrlC(): void;
}

export function openChatInput(hooks: ChatHooks): ChatInput {
  onSignals(['SIGINT'], hooks.onCtrlC);
  return hasTerminal() ? new TerminalInput(hooks) : pipedInput();
}

function pipedInput(): ChatInput {
  const lines = createInterface({ input: process.stdin, crlfDelay: Number.POSITIVE_INFINITY });
  // Asking for the iterator now keeps the lines that arrive before the first is wanted.
  const iterator = lines[Symbol.asyncIterator]();
  return {
    interactive: false,
    messages: iterator,
    prompting: false,
    update: (print) => print?.(),
    close() {
      lines.close();
      process.stdin.destroy();
    },
  };
}

const PROMPT = '> ';
const CONTINUATION_PROMPT = '… ';
const MARK_PASTES = '\x1b[?2004h';
const UNMARK_PASTES = '\x1b[?2004l';

class TerminalInput implements ChatInput {
  readonly interactive = true;
  prompting = false;

  readonly #hooks: ChatHooks;
  readonly #screen = process.stderr;
  readonly #editor = createInterface({ input: process.stdin, output: this.#screen });
  readonly #submitted = new EventEmitter();
  readonly #queue = on(this.#submitted, 'message', { close: ['close'] });
  /** The lines of a paste, which wait for Enter so as to go as one message. */
  #pasted: string[] = [];
  #pasting = false;
  #closed = false;

  constructor(hooks: ChatHooks) {
    this.#hooks = hooks;
    this.#screen.write(MARK_PASTES);
    process.stdin.prependListener('keypress', (_text, key: Key) => this.#beforeKey(key));
    this.#editor
      .on('line', (line) => this.#takeLine(line))
      .on('SIGINT', () => this.#cancel())
      .on('SIGCONT', () => this.#resume())
      .on('close', () => this.#finish());
  }

  get messages(): AsyncIterable<string> {
    const queue = this.#queue;
    return (async function* () {
      for await (const [message] of queue) yield message;
    })();
  }

  update(print?: () => void): void {
    if (this.prompting) {
      moveCursor(this.#screen, 0, -this.#editor.getCursorPos().rows);
      cursorTo(this.#screen, 0);
      clearScreenDown(this.#screen);
      this.prompting = false;
    }
    print?.();
    if (this.#hasDraft() || !this.#hooks.isBusy()) this.#showPrompt();
  }

  close(): void {
    if (!this.#closed) this.#editor.close();
  }

  #hasDraft(): boolean {
    return this.#editor.line !== '' || this.#pasted.length > 0;
  }

  #showPrompt(): void {
    if (this.prompting || this.#closed) return;
    this.#hooks.beforePrompt();
    // Readline starts by moving up over the rows that it believes the draft still takes.
    this.#screen.write('\n'.repeat(this.#editor.getCursorPos().rows));
    this.#editor.setPrompt(this.#pasted.length > 0 ? CONTINUATION_PROMPT : PROMPT);
    this.#editor.prompt(true);
    this.prompting = true;
  }

  #beforeKey({ name, ctrl }: Key): void {
    if (name === 'paste-start' || name === 'paste-end') this.#pasting = name === 'paste-start';
    // Typing during a reply brings the prompt back.
    if (!(ctrl && name === 'c')) this.#showPrompt();
  }

  #takeLine(line: string): void {
    this.prompting = false;
    this.#pasted.push(line);
    if (this.#pasting) this.#showPrompt();
    else this.#submitted.emit('message', this.#pasted.splice(0).join('\n'));
  }

  /** As in a shell, Ctrl-C first throws away what has been typed. */
  #cancel(): void {
    if (!this.#hasDraft()) {
      this.#hooks.onCtrlC();
      return;
    }
    this.#pasted = [];
    this.#editor.write(null, { ctrl: true, name: 'e' });
    this.#editor.write(null, { ctrl: true, name: 'u' });
    this.update();
  }

  /** After Ctrl-Z and `fg`, readline stays paused, and the shell has turned paste marks off. */
  #resume(): void {
    this.#screen.write(MARK_PASTES);
    this.#editor.resume();
  }

  #finish(): void {
    this.#closed = true;
    this.update();
    this.#screen.write(UNMARK_PASTES);
    this.#submitted.emit('close');
    process.stdin.destroy();
  }
}
