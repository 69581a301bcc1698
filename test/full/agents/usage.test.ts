// The provider contract, part 7: every token is counted once, in time for a budget to act.
import { beforeAll, describe, expect, test } from 'vitest';
import { CLIS } from '../support/clis.ts';
import { TOKENS } from '../support/model/api.ts';
import { startRig } from '../support/rig.ts';

const PER_REQUEST = TOKENS.input + TOKENS.cached + TOKENS.output;
const CALL = 'CALL garyx status {}';

let rig;
beforeAll(async () => {
  const variants = {
    thrifty: { budget: { tokens_per_day: PER_REQUEST } },
    unlisted: { model: 'orchard-9' },
  };
  rig = await startRig({ variants });
});

const tokensOf = (requests) => ({
  input_tokens: requests * TOKENS.input,
  output_tokens: requests * TOKENS.output,
  cache_read_tokens: requests * TOKENS.cached,
  cache_write_tokens: 0,
});

describe.each(CLIS)('$id', (cli) => {
  test('counts each turn alone: cold, warm and resumed', async () => {
    const { gateway, model } = rig;
    const thread = await gateway.newThread(cli.id);
    const before = model.requests.length;

    const cold = await gateway.ask(thread, 'hello');
    const warm = await gateway.ask(thread, CALL);
    await gateway.restart();
    const resumed = await gateway.ask(thread, CALL);
    const warmAgain = await gateway.ask(thread, 'hello');
    expect(model.requests.length - before).toBe(6);

    // Of the three, only Claude Code reports a price.
    const price = cold.usage.cost_usd;
    expect(price).toSatisfy((usd) => (cli.id === 'claude' ? usd > 0 : usd === null));
    expect([cold, warm, resumed, warmAgain].map(({ usage }) => usage)).toEqual(
      [1, 2, 2, 1].map((requests) => ({
        ...tokensOf(requests),
        cost_usd: price && expect.closeTo(requests * price, 9),
      })),
    );
    expect((await gateway.client.usage({ thread_id: thread })).total).toMatchObject({
      ...tokensOf(6),
      cost_usd: expect.closeTo(6 * price, 9),
      runs: 4,
      unpriced_runs: price ? 0 : 4,
    });
  });

  test('is stopped by its budget in a turn that would never end', async () => {
    const thread = await rig.gateway.newThread(`${cli.id}-thrifty`);
    const run = await rig.gateway.ask(thread, `LOOP ${CALL}`);
    expect(run.error).toMatchObject({
      code: 'budget_exceeded',
      message: expect.stringContaining(`agents.${cli.id}-thrifty.budget.tokens_per_day`),
    });
  });
});

test("Claude Code's guess at the price of a model that it does not know is left out", async () => {
  const thread = await rig.gateway.newThread('claude-unlisted');
  for (const _ of ['cold', 'resumed']) {
    const { usage } = await rig.gateway.ask(thread, CALL);
    expect(usage).toEqual({ ...tokensOf(2), cost_usd: null });
    await rig.gateway.restart();
  }
});
