// Serves one account for as long as this node holds it. No failure leaves this file.
import { setMaxListeners } from 'node:events';
import { untilAborted } from '../../base/abort.ts';
import { backoffMs } from '../../base/backoff.ts';
import { HOUR_MS, pause } from '../../base/clock.ts';
import { messageOf } from '../../base/errors.ts';
import type { AccountState } from '../journal/tables/chats.ts';
import { ChannelError } from './channel.ts';
import type { AccountContext, ChatDependencies, HeldAccount } from './context.ts';
import { Intake } from './inbox/intake.ts';
import { reception } from './inbox/reception.ts';
import { Previews } from './outbox/previews.ts';
import { Sender } from './outbox/sender.ts';

/** A connection that has lasted this long has got over its earlier failures. */
const STABLE_MS = 60_000;
/** A platform that has rejected the bot is not pestered. A reload of the config tries at once. */
const REJECTED_WAIT_MS = HOUR_MS;
/** The store is also looked at unasked, since a signal from another node can be missed. */
const SWEEP_MS = 30_000;
/** How long a send in flight may finish, rather than end with its outcome unknown. */
const STOP_GRACE_MS = 3000;

type Report = (changes: Partial<AccountState>) => void;

export async function serveAccount(deps: ChatDependencies, held: HeldAccount): Promise<void> {
  const { journal, clock, log } = deps;
  const { account, platform, signal } = held;
  const requests = new AbortController();
  setMaxListeners(0, signal, requests.signal);

  let state: AccountState = { name: account, state: 'connecting', last_error: null, bot: null };
  const logFault = (err: unknown) => log.error({ err, account }, 'A chat account has a fault');
  const report: Report = (changes) => {
    if (signal.aborted) return;
    const next = { ...state, ...changes };
    if (next.last_error && next.last_error !== state.last_error) {
      log.warn({ account }, `${account}: ${next.last_error}`);
    }
    state = next;
    journal.commit((tx) => tx.accounts.save(next)).catch(logFault);
  };

  let cancelGrace = () => {};
  signal.addEventListener('abort', () => {
    cancelGrace = clock.after(STOP_GRACE_MS, () => requests.abort());
  });
  try {
    report({});
    const channel = await deps.openChannel(platform, held.settings().config, requests.signal);
    const context = { ...deps, ...held, channel };
    const workers = startWorkers(context, logFault);
    await stayConnected(context, workers.intake, report).finally(workers.stop);
  } catch (error) {
    report({ state: 'failed', last_error: messageOf(error) });
    while (!signal.aborted) await pause(clock, REJECTED_WAIT_MS, signal);
  }
  cancelGrace();
  requests.abort();
  await journal.commit((tx) => tx.accounts.delete(account)).catch(logFault);
}

function startWorkers(context: AccountContext, logFault: (error: unknown) => void) {
  const { journal, clock, account } = context;
  const intake = new Intake(context);
  const previews = new Previews(context, (room) => sender.lanes.wake(room));
  const sender: Sender = new Sender(context, previews);

  let cancelSweep = () => {};
  const sweep = () => {
    Promise.all([intake.wakeAll(), sender.wakeAll()]).catch(logFault);
    cancelSweep = clock.after(SWEEP_MS, sweep);
  };
  const subscriptions = [
    journal.broadcast.onAny((event) => previews.observe(event)),
    journal.broadcast.onSignal('outbox', (subject) => {
      if (subject === account) sender.wakeAll().catch(logFault);
    }),
  ];
  sweep();

  return {
    intake,
    async stop() {
      for (const unsubscribe of subscriptions) unsubscribe();
      cancelSweep();
      previews.stop();
      await Promise.all([intake.lanes.settled(), sender.lanes.settled()]);
    },
  };
}

async function stayConnected(context: AccountContext, intake: Intake, report: Report) {
  const { channel, config, clock, signal } = context;
  let failures = 0;
  let cancelStable = () => {};
  let isIdentified = false;
  const publishMenu = menuPublisher(context);
  const stopPublishing = config.onChange(() => isIdentified && void publishMenu());
  const receiver = {
    ...reception(context, (chat) => intake.lanes.wake(chat)),
    ready() {
      report({ state: 'ready' });
      cancelStable = clock.after(STABLE_MS, () => {
        failures = 0;
        report({ last_error: null });
      });
    },
  };

  while (!signal.aborted) {
    let failure: ChannelError | undefined;
    try {
      report({ bot: await untilAborted(signal, () => channel.identify()) });
      isIdentified = true;
      void publishMenu();
      await channel.listen(receiver, signal);
    } catch (error) {
      failure =
        error instanceof ChannelError ? error : new ChannelError('unknown', messageOf(error));
    }
    cancelStable();

    if (failure?.kind === 'unauthorized') {
      report({ state: 'failed', last_error: failure.message });
      await untilReloaded(context, REJECTED_WAIT_MS);
    } else {
      // Platforms end a connection now and then as a matter of course.
      report(
        failure ? { state: 'retrying', last_error: failure.message } : { state: 'connecting' },
      );
      await pause(clock, Math.max(backoffMs(++failures), failure?.retryAfterMs ?? 0), signal);
    }
  }
  stopPublishing();
}

/** Publishes the commands if they have changed. Without a menu they still work when typed. */
function menuPublisher({ channel, commands, log, account, signal }: AccountContext) {
  let published = '';
  return async () => {
    const menu = commands.list();
    if (JSON.stringify(menu) === published) return;
    published = JSON.stringify(menu);
    await channel.publishCommands?.(menu).catch((err) => {
      published = '';
      if (!signal.aborted) log.warn({ err, account }, 'The command menu could not be published');
    });
  };
}

async function untilReloaded({ config, clock, signal }: AccountContext, longestMs: number) {
  const waiting = new AbortController();
  const unsubscribe = config.onChange(() => waiting.abort());
  await untilAborted(signal, () => pause(clock, longestMs, waiting.signal)).catch(() =>
    waiting.abort(),
  );
  unsubscribe();
}
