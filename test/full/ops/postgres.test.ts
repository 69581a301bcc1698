import { expect, test } from 'vitest';
import { doctor, newUser } from '../../ops/support.ts';
import { usePostgres } from '../team/support.ts';

const postgres = usePostgres();

test("doctor reaches a team's Postgres", async () => {
  const env = newUser({ config: { gateway: { database_url: await postgres.newDatabase() } } });
  const { database } = (await doctor(env)).checks;
  expect(database).toMatchObject({ status: 'ok', detail: expect.stringMatching(/^Postgres \d+/) });
});
