import { expect, test } from 'vitest';
import { TestClock } from '../../support/clock.ts';
import { echo, startTestGateway } from '../../support/gateway.ts';
import { SMALL_AGENT } from '../../support/storage.ts';
import { DESKTOP, inspect, openConsole, useChromium } from './browser.ts';

useChromium();

test('a spent budget says what is refused and until when, and an unknown cost is unknown', async () => {
  const small = { provider_type: 'acp', command: 'node', args: [SMALL_AGENT] };
  const gateway = await startTestGateway({
    clock: new TestClock('2027-01-10T12:00:00Z'),
    config: {
      agents: { echo: { ...echo, budget: { runs_per_day: 1 } }, small },
      gateway: { timezone: 'UTC', budget: { tokens_per_day: 1_000_412 } },
    },
  });
  await gateway.ask(await gateway.newThread('echo'), 'Hello');
  const page = await openConsole(gateway, '', { ...DESKTOP, timezoneId: 'UTC' });
  const refusal = /Runs of echo are refused until 11 Jan 2027, 0?0:00/;
  await page.getByText(refusal).waitFor();
  await page.getByRole('link', { name: 'See usage' }).click();
  await inspect(page, 'usage-spent', '0 of 1,000,412');
  await page.getByText(refusal).waitFor();
  const today = page.getByRole('table', { name: 'Today, by agent' });
  await today.getByRole('row', { name: 'echo 1 0 Unknown 0' }).waitFor();
  expect(await page.getByText('$0.00').count()).toBe(0);

  await gateway.ask(await gateway.newThread('small'), 'Hello');
  await today.getByRole('row', { name: 'small 1 5 $0.25 0' }).waitFor();
  await page.getByText('1 run with no price').waitFor();

  await gateway.writeConfig({ gateway: { timezone: 'UTC', budget: { usd_per_day: 2 } } });
  await page.reload();
  await page.getByText('$0.25 of $2.00').waitFor();
  await page.getByText('Not counting 1 run with no price.').waitFor();
});
