import { messageOf, systemCodeOf } from '../../base/errors.ts';
import { GaryxClientError } from '../../client/error.ts';
import { GaryxError } from '../../protocol/errors.ts';
import { runnable } from './invocation.ts';
import { note } from './output.ts';

/** What only the CLI can add to an error of the client, since it knows how it found the gateway. */
const ADVICE = new Map([
  ['unreachable', 'Start it with `garyx gateway run`. If it is running, use the same GARYX_HOME.'],
  [
    'unexpected_reply',
    'Another program may have that port. Start the gateway on a free one: `garyx gateway run --port 0`.',
  ],
  [
    'unauthorized',
    'Use the GARYX_HOME of that gateway, and set any variable that its gateway.auth_token names.',
  ],
]);

function adviceOn(code: string): string | undefined {
  const variable = code === 'unauthorized' ? 'GARYX_TOKEN' : 'GARYX_URL';
  const isChosenByVariable = ADVICE.has(code) && process.env[variable];
  return isChosenByVariable ? `Check ${variable}, which is set here.` : ADVICE.get(code);
}

/** Tells the user what went wrong. Only a fault in Garyx itself gets a stack trace. */
export function reportFailure(error: unknown): void {
  if (error instanceof GaryxClientError) {
    note(runnable([error.message, adviceOn(error.code)].filter(Boolean).join('\n')));
  } else if (error instanceof GaryxError || /^E[A-Z]+$/.test(systemCodeOf(error) ?? '')) {
    note(runnable(messageOf(error)));
  } else {
    note(`Unexpected error: ${(error instanceof Error && error.stack) || messageOf(error)}`);
  }
}
