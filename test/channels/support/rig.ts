import { expect, onTestFinished } from 'vitest';
import { systemClock } from '../../../src/base/clock.ts';
import { TestClock } from '../../support/clock.ts';
import { heldAgent, startTestGateway } from '../../support/gateway.ts';
import { heldRun } from '../../support/held-run.ts';
import { waitUntil } from '../../support/wait.ts';
import { Discord } from './discord.ts';
import { Slack } from './slack.ts';
import { Telegram } from './telegram.ts';

export const SERVICES = { telegram: Telegram, discord: Discord, slack: Slack };
export const PNG = Buffer.from('89504e470d0a1a0a00ff', 'hex');

const PATIENT = { timeout_seconds: 1_000_000, stall_seconds: 1_000_000 };
const shell = (script) => ({
  provider_type: 'command',
  command: 'sh',
  args: ['-c', script],
  ...PATIENT,
});

const AGENTS = {
  /** Gives back the sender's own words, without what surrounds them. */
  echo: shell(`text=$(cat)
    case $text in '[About this message: '*) text=\${text##*</quoted>}; text=\${text#*'\n\n'};; esac
    printf %s "$text"`),
  held: heldAgent({ ...PATIENT, tools: { 'garyx.search': 'ask' } }),
  /** Writes its first words, and each of the rest once a file of that name appears. */
  slow: shell(
    'printf "First."; for w in Second Third; do until [ -e "$TMPDIR/$w" ]; do sleep 0.02; done; printf " $w."; done',
  ),
  broken: shell('echo "out of paper" >&2; exit 3'),
};

export function accountOn(service, settings = {}) {
  const { ann, bob } = service.users;
  return {
    agent_id: 'echo',
    owners: [ann],
    allow_from: [bob],
    config: service.config,
    ...settings,
  };
}

/**
 * A gateway with one account, `main`, on a stand-in. Ann owns it, Bob is allowed and Eve is not.
 * While a test waits, the clock of both runs fast, so that the real pacing takes little time.
 * A spawned gateway keeps real time, and then so does the stand-in.
 */
export async function startChat(
  platform,
  { launch = startTestGateway, env, addressOf, ...settings } = {},
) {
  const isInProcess = launch === startTestGateway;
  const clock = isInProcess ? new TestClock() : systemClock;
  const service = await new SERVICES[platform](clock).start();
  if (addressOf) service.url = await addressOf(service.url);
  const configOf = (changes = {}, rest = {}) => ({
    agents: AGENTS,
    channels: {
      [platform]: { accounts: { main: accountOn(service, { ...settings, ...changes }) } },
    },
    ...rest,
  });
  const gateway = await launch({ clock, env, config: configOf() });
  onTestFinished(() => expect(service.violations).toEqual([]));

  const until = (condition) =>
    waitUntil(async () => (await condition()) || void (isInProcess && clock.advance(250)), {
      interval: 5,
    });
  const account = async () => (await gateway.client.channels.list()).accounts[0];
  const connected = () =>
    until(async () => service.isListening && (await account()).state === 'ready');
  await connected();

  /** The chat's texts, once there are that many. */
  const texts = async (chat, count) => {
    await until(() => service.texts(chat).length >= count);
    return service.texts(chat);
  };
  const threadOf = async (chat) => {
    const bound = async () => (await gateway.client.channels.bindings()).bindings;
    return (await until(async () => (await bound()).find((one) => one.chat === chat))).thread_id;
  };

  return {
    ...{ ...service.users, service, gateway, clock },
    ...{ until, account, connected, texts, threadOf, configOf },

    /** Says something, and gives the next message in that chat. */
    async ask(user, text, options) {
      const chat = service.say(user, text, options);
      const count = service.texts(chat).length;
      return (await texts(chat, count + 1))[count];
    },

    /** Resolves once the chat shows a message with these words. */
    told: (chat, words) => until(() => service.texts(chat).find((text) => text.includes(words))),

    /** The messages that have buttons, once there are that many. */
    async withButtons(count) {
      const found = () => service.shown().filter(({ buttons }) => buttons.length > 0);
      await until(() => found().length === count);
      return found();
    },

    /** The run at `index` on the chat's thread, held open. */
    async held(chat, index = 0) {
      const threadId = await threadOf(chat);
      return heldRun(gateway, await until(async () => (await gateway.runs(threadId))[index]));
    },

    /** Resolves once all that was queued has been sent or given up. */
    drained: () => until(async () => (await account()).unsent === 0),
  };
}
