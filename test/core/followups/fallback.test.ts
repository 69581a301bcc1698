import { expect, test } from 'vitest';
import { TestClock } from '../../support/clock.ts';
import { startTestGateway } from '../../support/gateway.ts';
import { startReceiver } from '../../support/receiver.ts';
import { SMALL_AGENT } from '../../support/storage.ts';
import { waitUntil } from '../../support/wait.ts';

const ABOUT_CONTINUING = [
  'handed_over',
  'fallback_unavailable',
  'waiting_for_limit',
  'followup_refused',
];
const small = (rest) => ({ provider_type: 'acp', command: 'node', args: [SMALL_AGENT], ...rest });

async function setUp(agents) {
  const receiver = await startReceiver();
  const config = { agents, gateway: { notify: [{ url: receiver.url }] } };
  const gateway = await startTestGateway({ clock: new TestClock(), config });
  const thread = await gateway.newThread('first');
  const notices = async () =>
    (await gateway.events(thread, 'notice'))
      .map(({ code }) => code)
      .filter((code) => ABOUT_CONTINUING.includes(code));
  return { gateway, receiver, thread, notices };
}

test('a usage limit hands the request and the history over, and says so', async () => {
  const first = small({ fallback_agent: 'second', on_limit: 'wait' });
  const second = small({ args: [SMALL_AGENT, '--unlimited'] });
  const { gateway, receiver, thread, notices } = await setUp({ first, second });
  await gateway.ask(thread, 'The code word is quince.');
  const { error } = await gateway.ask(thread, 'limit');
  expect(error.message).not.toContain('on_limit');

  const heir = await gateway.ended((await gateway.runs(thread))[2].run_id);
  expect(heir).toMatchObject({ agent_id: 'second', status: 'completed' });
  const [prompt] = JSON.parse(heir.text).prompts;
  expect(prompt.at(-1).text).toMatch(/<history>.*is quince.*<\/history>.*Carry on.*\nlimit$/s);
  expect(await notices()).toEqual(['handed_over']);
  await expect
    .poll(() => receiver.alerts)
    .toMatchObject([
      { kind: 'handed_over', text: expect.stringMatching(/second has taken over.*--agent first$/) },
      { kind: 'reply', text: expect.stringContaining('Carry on') },
    ]);
});

test('two agents that fall back on each other try once each, and then the work waits', async () => {
  const { gateway, thread, notices } = await setUp({
    first: small({ fallback_agent: 'second', on_limit: 'wait' }),
    second: small({ fallback_agent: 'first' }),
  });
  await gateway.ask(thread, 'limit');
  await waitUntil(async () => (await notices()).includes('waiting_for_limit'));
  expect((await gateway.runs(thread)).map(({ agent_id }) => agent_id)).toEqual(['first', 'second']);
  expect((await gateway.client.threads.get(thread)).waiting_for).toBe('usage_limit');
});

test('other failures are not handed over, and a fallback that is not installed is named', async () => {
  const { gateway, thread, notices } = await setUp({ first: small({ fallback_agent: 'codex' }) });
  await gateway.ask(thread, 'refuse 529');
  expect(await notices()).toEqual([]);
  await gateway.ask(thread, 'limit');
  expect(await notices()).toEqual(['fallback_unavailable']);
  expect(await gateway.client.threads.get(thread)).toMatchObject({
    agent_id: 'first',
    status: 'idle',
  });
});
