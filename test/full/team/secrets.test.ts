import { expect, test } from 'vitest';
import { PATIENT, startTeam, usePostgres } from './support.ts';

const postgres = usePostgres();

test("a webhook's secret that one node makes is hidden by the others, with no delivery", async () => {
  const { east, west } = await startTeam(await postgres.newDatabase(), {
    east: PATIENT,
    west: PATIENT,
  });
  const threadId = await west.newThread();
  const titled = async (title) => (await west.client.threads.update(threadId, { title })).title;
  const request = { label: 'Hook', prompt: 'status', schedule: { kind: 'webhook' } };

  const made = await east.client.automations.create(request);
  await expect.poll(() => titled(made.webhook.secret)).toBe('[redacted]');
  const renewed = await east.client.automations.update(made.automation_id, { new_secret: true });
  await expect.poll(() => titled(renewed.webhook.secret)).toBe('[redacted]');
});
