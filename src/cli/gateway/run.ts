import type { GatewayStatus } from '../../client/index.ts';
import { locateHome } from '../../config/home.ts';
import { describeDefaultAgent } from '../shared/describe.ts';
import { invocation, runnable, shellQuote } from '../shared/invocation.ts';
import { note, print } from '../shared/output.ts';
import { onSignals } from '../shared/signals.ts';

const MAX_REMEMBERED_WARNINGS = 1000;

interface RunFlags {
  host?: string;
  port?: number;
  service?: boolean;
}

export async function runGateway({ service, ...listen }: RunFlags): Promise<void> {
  // Listening from the start lets a signal that comes during start-up stop the gateway cleanly.
  let hurry = () => {};
  const stopRequested = new Promise<void>((resolve) => {
    onSignals(['SIGINT', 'SIGTERM', 'SIGHUP'], (count) => (count === 1 ? resolve() : hurry()));
  });

  const { startGateway } = await import('../../gateway.ts');
  // The log and the status both carry the config's warnings, and a fault may recur for days.
  const shown = new Set<string>();
  const onWarning = (message: string) => {
    if (shown.has(message)) return;
    if (shown.size === MAX_REMEMBERED_WARNINGS) shown.clear();
    shown.add(message);
    note(`Warning: ${runnable(message)}`);
  };
  const gateway = await startGateway({ env: process.env, listen, onWarning });
  const status = await gateway.status();
  print(`Garyx ${status.version} is listening on ${gateway.url}`);
  // A service's output goes to a journal, which is no place for a sign-in link.
  if (!service) {
    // A full disk is no reason not to start.
    const link = await gateway.signInLink().catch(() => undefined);
    if (link) print(`Console (this link works once): ${link.url}`);
    note(welcome(status));
  }
  for (const warning of status.config.warnings) onWarning(warning);

  const isLost = await Promise.race([stopRequested, gateway.dataLost.then(() => true)]);
  if (isLost) {
    note('Stopping, since nothing more can be stored.');
    await gateway.stop({ hurry: true }).catch(() => {});
    process.exit(1);
  }
  note('Stopping. Press Ctrl-C again not to wait for running runs.');
  // The first call to `stop` reports any failure.
  hurry = () => void gateway.stop({ hurry: true }).catch(() => {});
  await gateway.stop({});
  process.exit();
}

function welcome(status: GatewayStatus): string {
  // Another terminal has neither this one's variables nor, in a fresh clone, `garyx` on its PATH.
  const home = process.env.GARYX_HOME && `GARYX_HOME=${shellQuote(locateHome(process.env).root)} `;
  const garyx = `${home ?? ''}${invocation()}`;
  return `Config: ${status.config.path}
Default agent: ${describeDefaultAgent(status)}

In another terminal, see a tool call (it needs no account), or start a conversation:
  ${garyx} thread send new --agent probe status
  ${garyx} chat

Ctrl-C stops the gateway.`;
}
