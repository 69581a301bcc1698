import type { LiveEvent, TextDelta, ThreadEvent } from '../../client/index.ts';
import { describeEvent } from './describe.ts';
import { write } from './output.ts';

const DETAIL_LENGTH = 120;

/**
 * Prints a run as it happens: the agent's text to stdout, and the rest to stderr. Deltas are only
 * a preview. They are printed until one is missed, and the stored `text` event supplies the rest.
 */
export class ReplyPrinter {
  /** What has been printed of the message under way. */
  #preview = '';
  #midLine = false;
  #needsBlankLine = false;

  show(event: LiveEvent): void {
    if (event.type === 'text_delta') this.#showDelta(event);
    else if (event.type === 'text') this.#showMessage(event.text);
    else if (event.type !== 'run_queued') this.#showOther(event);

    if (event.type === 'run_ended' && !event.joined_run_id) {
      this.endLine();
      this.#preview = '';
      this.#needsBlankLine = false;
    }
  }

  /** A line on stderr. It breaks into the reply only on a terminal, where the two would mix. */
  remark(text: string | undefined, style: 'dim' | 'bold' = 'dim'): void {
    if (!text) return;
    if (process.stdout.isTTY) this.endLine();
    write(process.stderr, `${text}\n`, style);
  }

  endLine(): void {
    if (this.#midLine) this.#write('\n');
  }

  #showDelta({ offset, text }: TextDelta): void {
    if (offset !== this.#preview.length) return;
    this.#write(text);
    this.#preview += text;
  }

  #showMessage(text: string): void {
    const preview = this.#preview;
    if (text.startsWith(preview)) {
      this.#write(text.slice(preview.length));
    } else if (text.trim() !== preview.trim()) {
      // The agent took back what it had streamed, and printed text cannot be.
      this.endLine();
      this.#write(text);
    }
    this.endLine();
    this.#preview = '';
    this.#needsBlankLine = true;
  }

  /** A tool's result is for the agent, and worth a person's time only when the call went wrong. */
  #showOther(event: ThreadEvent): void {
    const isRoutine = event.type === 'tool_ended' && event.outcome === 'ok';
    this.remark(describeEvent(isRoutine ? { ...event, result: '' } : event, DETAIL_LENGTH));
  }

  #write(text: string): void {
    if (!text) return;
    write(process.stdout, this.#needsBlankLine ? `\n${text}` : text);
    this.#needsBlankLine = false;
    this.#midLine = !text.endsWith('\n');
  }
}
