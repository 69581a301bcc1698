import type { GatewayStatus } from '../client/index.ts';
import { locateHome } from '../config/home.ts';
import { invocation, runnable, shellQuote } from './invocation.ts';
import { note, print } from './output.ts';
import { onSignals } from './signals.ts';

export async function runGateway(listen: { host?: string; port?: number }): Promise<void> {
  // Listening from the start lets a signal that comes during start-up stop the gateway cleanly.
  let hurry = () => {};
  const stopRequested = new Promise<void>((resolve) => {
    onSignals(['SIGINT', 'SIGTERM', 'SIGHUP'], (count) => (count === 1 ? resolve() : hurry()));
  });

  const { startGateway } = await import('../gateway.ts');
  const warned = new Set<string>();
  const warn = (message: string) => note(`Warning: ${runnable(message)}`);
  let onWarning = (message: string) => void warned.add(message);
  const gateway = await startGateway({
    env: process.env,
    listen,
    onWarning: (message) => onWarning(message),
  });
  const status = await gateway.status();
  print(`Garyx ${status.version} is listening on ${gateway.url}`);
  note(welcome(status));
  for (const warning of new Set([...status.config.warnings, ...warned])) warn(warning);
  onWarning = warn;

  await stopRequested;
  note('Stopping. Press Ctrl-C again not to wait for running runs.');
  // The first call to `stop` reports any failure.
  hurry = () => void gateway.stop({ hurry: true }).catch(() => {});
  await gateway.stop({});
  process.exit();
}

function welcome({ default_agent, config }: GatewayStatus): string {
  // Another terminal has neither this one's variables nor, in a fresh clone, `garyx` on its PATH.
  const home = process.env.GARYX_HOME && `GARYX_HOME=${shellQuote(locateHome(process.env).root)} `;
  const garyx = `${home ?? ''}${invocation()}`;
  return `Config: ${config.path}
Default agent: ${default_agent}

In another terminal, see a tool call (no account needed):
  ${garyx} thread send new --agent probe status
Then talk to ${default_agent}:
  ${garyx} chat

Ctrl-C stops the gateway.`;
}
