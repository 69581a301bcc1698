// Which thread and automation a message is about, for a chat that could not otherwise tell.
import { oneLine, revealHidden } from '../../../base/text.ts';
import { shortId } from '../../../protocol/ids.ts';
import type { Run } from '../../../protocol/runs.ts';
import type { Transaction } from '../../journal/journal.ts';

const NAME_LENGTH = 60;

export async function subjectOf(
  tx: Transaction,
  { thread_id, automation_id }: { thread_id: string | null; automation_id?: string | null },
) {
  const automation = automation_id ? await tx.automations.get(automation_id) : undefined;
  const automation_label = automation ? tx.redactor.text(automation.label) : null;
  const thread_title = (thread_id && (await tx.threads.get(thread_id))?.title) || null;
  const quoted = (name: string) => `"${revealHidden(oneLine(name, NAME_LENGTH))}"`;
  const title = thread_title && thread_title !== automation_label ? ` ${quoted(thread_title)}` : '';
  const parts = [
    automation_label && `Automation ${quoted(automation_label)}`,
    thread_id && `${automation_label ? 'thread' : 'Thread'} ${shortId(thread_id)}${title}`,
  ];
  return { heading: parts.filter(Boolean).join(', '), thread_title, automation_label };
}

/** Several automations may speak into one chat, so the gateway's word on each is given its name. */
export async function headingOf(tx: Transaction, run: Run | undefined) {
  return run?.automation_id ? (await subjectOf(tx, run)).heading : undefined;
}

export async function headed(tx: Transaction, run: Run | undefined, text: string): Promise<string> {
  const heading = await headingOf(tx, run);
  return heading ? `${heading}\n${text}` : text;
}
