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
