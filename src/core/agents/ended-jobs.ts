import type { Redactor } from '../../base/redactor/redactor.ts';
import { oneLine } from '../../base/text.ts';
import type { EndedJobs } from '../../process/supervisor.ts';
import type { Journal } from '../journal/journal.ts';

const COMMANDS_SHOWN = 5;
const COMMAND_LENGTH = 160;

/** Tells a thread that what its agent had left running, such as a server, was ended. */
export function tellOfEndedJobs(
  journal: Journal,
  redactor: Redactor,
  { threadId, commands, reason }: EndedJobs,
): void {
  // A secret that had been cut short would no longer be recognised.
  const shown = commands
    .slice(0, COMMANDS_SHOWN)
    .map((command) => `\`${oneLine(redactor.text(command), COMMAND_LENGTH)}\``);
  if (commands.length > shown.length) shown.push(`and ${commands.length - shown.length} more`);
  const message = `What the agent had left running was ended, because ${reason}: ${shown.join(', ')}.`;
  journal.notice({ threadId, runId: null }, 'processes_ended', message);
}
