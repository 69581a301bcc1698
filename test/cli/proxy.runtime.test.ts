import { expect, test } from 'vitest';
import { startTestGateway } from '../support/gateway.ts';
import { startCompanyNetwork } from '../support/proxy.ts';
import { runCli } from './harness.ts';

test("a command reaches a local gateway directly, even where Node's fetch would use a proxy", async () => {
  const { env, proxy } = await startCompanyNetwork();
  const gateway = await startTestGateway();
  const { code } = await runCli({ ...gateway.env, ...env, NODE_USE_ENV_PROXY: '1' }, ['status']);
  expect([code, proxy.asked]).toEqual([0, []]);
});
