import type { Question } from '../protocol/approvals.ts';

/** A question of the agent's own. Whatever it offers, a person may say something else. */
export function ownQuestion(
  index: number,
  text: string,
  options: { label: string; description?: string | null }[],
  multiple = false,
): Question {
  return {
    question_id: String(index + 1),
    text,
    choices: options.map(({ label, description }) => ({ label, description: description || null })),
    multiple,
    optional: false,
    free_answer: { type: 'string' },
  };
}

/** The requests of a CLI that wait for a person, so that it can take one back. */
export class OpenRequests {
  readonly #withdrawals = new Map<string | number, AbortController>();

  /** Calls `send` with what `answer` gives, unless the request was withdrawn meanwhile. */
  async serve<Answer>(
    id: string | number,
    answer: (withdrawn: AbortSignal) => Answer | Promise<Answer>,
    send: (answer: Answer) => void,
  ): Promise<void> {
    const withdrawal = new AbortController();
    this.#withdrawals.set(id, withdrawal);
    const result = await answer(withdrawal.signal);
    this.#withdrawals.delete(id);
    if (!withdrawal.signal.aborted) send(result);
  }

  withdraw(id: string | number): void {
    this.#withdrawals.get(id)?.abort();
  }
}
