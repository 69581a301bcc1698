import { expect, test } from 'vitest';
import { runCli } from '../../cli/harness.ts';
import { doctor, newUser } from '../../ops/support.ts';
import { cleanUpLater } from '../../support/scratch.ts';
import { writeFiles } from '../../support/write-files.mjs';
import manifest from '../package.json' with { type: 'json' };
import { agentConfig, CLIS, claude } from '../support/clis.ts';
import { ScriptedModel } from '../support/model/server.ts';

const VERSIONS = {
  claude: manifest.dependencies['@anthropic-ai/claude-code'],
  codex: manifest.dependencies['@openai/codex'],
  gemini: manifest.dependencies['@google/gemini-cli'],
};

const CREDENTIALS = {
  claude: 'CLAUDE_CODE_OAUTH_TOKEN',
  codex: 'SCRIPTED_KEY, for the model provider scripted',
  gemini: 'GEMINI_API_KEY',
};

async function userWith(clis, { loggedIn }) {
  const model = await ScriptedModel.start();
  cleanUpLater(() => model.close());
  const agents = clis.map((cli) => [
    cli.id,
    loggedIn ? agentConfig(cli, model.url) : { command: cli.command, env: cli.env(model.url) },
  ]);
  const env = newUser({ config: { agents: Object.fromEntries(agents) } });
  if (loggedIn) for (const cli of clis) writeFiles(env.HOME, cli.files(model.url, env.HOME));
  return env;
}

test.each([true, false])(
  "doctor reads each real CLI's version; logged in: %s",
  async (loggedIn) => {
    const { checks } = await doctor(await userWith(CLIS, { loggedIn }));
    for (const { id, command } of CLIS) {
      expect(checks[`agent ${id}`]).toMatchObject({
        status: loggedIn ? 'ok' : 'warning',
        detail: `${VERSIONS[id]} at ${command}, ${loggedIn ? `logged in with ${CREDENTIALS[id]}` : 'not logged in'}`,
      });
    }
  },
);

test('onboard finds the real Claude Code, and completes a run with it', async () => {
  const env = await userWith([claude], { loggedIn: true });
  const { code, stdout, stderr } = await runCli(env, ['onboard', '--json'], { cwd: env.HOME });
  expect(code, stderr).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({ agent: 'claude', test_run: { status: 'completed' } });
});
