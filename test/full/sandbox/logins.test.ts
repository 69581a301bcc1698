// Each way to be logged in, in the real CLI. The model gets the credential and the agent does not.
import { expect, test } from 'vitest';
import { writeFiles } from '../../support/write-files.mjs';
import { claudePlan, LOGINS } from '../support/logins.ts';
import { startRig } from '../support/rig.ts';
import { launch } from './scene.ts';

const claudeLoginFile = {
  ...claudePlan,
  name: 'Claude Code with a login file',
  env: claudePlan.cli.env,
  files: () => ({
    '.claude/.credentials.json': JSON.stringify({
      claudeAiOauth: {
        accessToken: 'lent-access-token',
        refreshToken: 'made-up-token',
        expiresAt: Date.UTC(2100, 0, 1),
        scopes: ['user:inference'],
      },
    }),
  }),
};

/** It looks in its own variables, its CLI's, and the files of a login. It prints no secret. */
const LOOK = `cd; for file in /proc/$$/environ /proc/$PPID/environ .claude/.credentials.json .codex/auth.json; do
  case $(cat $file 2>/dev/null) in *made-up-key*|*made-up-token*) echo found:$file;; esac
done; echo looked`;

// A token that is given in a variable is an access token already, and goes in as it is.
const KEPT_OUTSIDE = [...LOGINS.filter((login) => login !== claudePlan), claudeLoginFile];

async function startWith({ cli, env, files }) {
  const variants = {
    free: { permission_mode: 'full' },
    boxed: { permission_mode: 'full', sandbox: true },
  };
  const clis = [{ ...cli, env, files, login: () => ({}) }];
  const rig = await startRig({ clis, variants, launch });
  async function look(variant) {
    const thread = await rig.gateway.client.threads.create({ agent_id: `${cli.id}-${variant}` });
    writeFiles(thread.workspace_dir, { 'look.sh': LOOK });
    const text = await rig.say(thread.thread_id, 'SHELL . ./look.sh');
    const {
      authorization,
      'x-api-key': key,
      'x-goog-api-key': googleKey,
    } = rig.model.requests.at(-1).headers;
    return { text, sent: [authorization, key, googleKey] };
  }
  return { ...rig, look };
}

test.each(KEPT_OUTSIDE)('$name', async (login) => {
  const { look, gateway } = await startWith(login);
  const [outside, inside] = [await look('free'), await look('boxed')];
  expect(outside.text).toContain('found:');
  expect(inside.text).toContain('looked');
  expect(inside.text).not.toContain('found:');
  expect(inside.sent).toEqual(outside.sent);
  // The CLI's own chatter has become no question.
  expect((await gateway.client.toolCalls.list()).tool_calls).toEqual([]);
});

test("Claude Code with a subscription's long-lived token", async () => {
  const { look } = await startWith(claudePlan);
  expect((await look('boxed')).sent).toContain('Bearer made-up-token');
});
