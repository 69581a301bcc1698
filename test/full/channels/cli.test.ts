import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PNG, SERVICES } from '../../channels/support/rig.ts';
import { runCli } from '../../cli/harness.ts';
import { scratchEnvironment, spawnTestGateway } from '../../support/gateway.ts';
import { holdRun } from '../../support/held-run.ts';

const standIn = (platform) => new SERVICES[platform]().start();

test('with the gateway down, add checks the tokens before it writes anything', async () => {
  const [slack, discord] = [await standIn('slack'), await standIn('discord')];
  const env = scratchEnvironment();
  const file = join(env.GARYX_HOME, 'garyx.json');
  const add = ({ platform, config }, stdin, ...flags) =>
    runCli(env, ['channels', 'add', platform, '--api-base', config.api_base, ...flags], { stdin });

  const refused = await add(slack, `${slack.token}\nxapp-canary-wrong\n`);
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('app-level token') });
  expect(existsSync(file)).toBe(false);
  discord.outage = 400;
  const echoed = await add(discord, discord.token);
  expect(echoed.stderr).toContain('Bot [redacted]');

  discord.outage = 0;
  const added = await add(discord, discord.token, '--owner', discord.users.ann);
  expect(added).toMatchObject({ code: 0, stderr: 'Added discord:main, the bot garyx.\n' });
  await runCli(env, ['channels', 'disable', 'discord']);
  expect(JSON.parse(readFileSync(file, 'utf8')).channels.discord.accounts).toEqual({
    main: {
      owners: [discord.users.ann],
      approvers: 'owners',
      config: discord.config,
      enabled: false,
    },
  });
  expect((await runCli(env, ['channels', 'list'])).stdout).toMatch(/discord:main +disabled/);
});

test('a bot is added by variable, paired with, written to and removed', async () => {
  const service = await standIn('telegram');
  const { ann } = service.users;
  const gateway = await spawnTestGateway({ env: { BOT: service.token } });
  const garyx = (...args) => runCli(gateway.env, args);

  await garyx('channels', 'add', 'telegram', '--token', '${BOT}', '--api-base', service.url);
  expect(readFileSync(gateway.home.config, 'utf8')).not.toContain(service.token);
  expect((await holdRun(gateway)).env).not.toHaveProperty('BOT');
  service.say(ann, 'hello');
  await expect.poll(() => service.texts()).toHaveLength(1);
  const code = service.texts()[0].slice(-8);
  expect((await garyx('channels', 'pair')).stdout).toContain(code);
  const paired = await garyx('channels', 'pair', code, '--owner');
  expect(paired.stdout).toBe('Paired User 101 (101) with telegram:main, as an owner.\n');

  const chart = join(gateway.env.TMPDIR, 'chart.png');
  writeFileSync(chart, PNG);
  const sent = await garyx('message', '--file', chart, 'Backup', '**done**');
  expect(sent).toMatchObject({ code: 0, stderr: 'Sent to telegram:main chat 101.\n' });
  expect(service.shown(ann).slice(-2)).toMatchObject([
    { raw: 'Backup <b>done</b>' },
    { file: { name: 'chart.png', content: PNG } },
  ]);
  service.failNext('invalid');
  const refused = await garyx('message', '--chat', '5', '--file', chart);
  expect(refused).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('the bot was blocked'),
  });

  expect((await garyx('channels', 'remove', 'telegram:main')).code).toBe(0);
  expect(await gateway.client.channels.pairings({ status: 'any' })).toEqual({ pairings: [] });
  await expect.poll(() => gateway.client.channels.list()).toEqual({ accounts: [] });
  expect(await gateway.stop()).toBe(0);
});
