// The provider contract, part 2: restarts, reloads, lost sessions and secrets.
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { CLIS, codex, gemini } from '../support/clis.ts';
import { TOKENS } from '../support/model/api.ts';
import { NOTES, startRig, tapped } from '../support/rig.ts';

const OTHER_MODEL = {
  claude: 'claude-haiku-4-5',
  codex: 'scripted-mini',
  gemini: 'gemini-2.5-pro',
};
const variants = { tapped: (cli, home) => tapped(cli, { TAP_LOG: join(home, 'stdin.log') }) };

/** The URL of the `garyx` server and the grant, as the CLI was first given them. */
function firstAccess(home) {
  const sent = readFileSync(join(home, 'stdin.log'), 'utf8');
  const [url] = /http:[^"]+\/mcp\/[^/"]+\/[^/"]+/.exec(sent);
  return { url, grant: /Bearer ([\w-]+)/.exec(sent)[1] };
}

function filesHolding(folder, text) {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && entry.name !== 'stdin.log')
    .map((entry) => join(entry.parentPath, entry.name))
    .filter((path) => readFileSync(path).includes(text));
}

describe.each(CLIS)('$id', (cli) => {
  test("remembers across a restart, and leaves the user's config alone", async () => {
    const { gateway, model, home, say, notices, configure } = await startRig();
    const thread = await gateway.newThread(cli.id);
    const { workspace_dir } = await gateway.client.threads.get(thread);
    execFileSync('git', ['init', '--quiet'], { cwd: workspace_dir, env: gateway.env });
    await configure({ system_prompt: 'Answer as a gardener.' });
    const first = await gateway.ask(thread, 'The code word is quince.');
    expect(model.requests.at(-1).json).toContain('Answer as a gardener.');

    await gateway.restart();
    await configure({ system_prompt: 'Answer as a sailor.' });
    const second = await gateway.ask(thread, 'HISTORY');
    expect(second.text).toContain('The code word is quince.');
    expect(second.usage).toEqual({ ...first.usage, output_tokens: TOKENS.output });
    expect(model.requests.at(-1).json).toContain('Answer as a sailor.');
    expect(await say(thread, 'CALL notes shout {"text": "pear"}')).toContain('PEAR');
    expect(await say(thread, 'SHELL pwd')).toContain(workspace_dir);
    expect(await notices(thread)).toEqual([]);

    await gateway.stop();
    for (const [path, before] of Object.entries(cli.files(model.url, home))) {
      const after = readFileSync(join(home, path), 'utf8');
      // Claude Code keeps its own state in this file, beside the user's servers.
      if (path !== '.claude.json') expect(after).toBe(before);
      else expect(JSON.parse(after).mcpServers).toEqual(JSON.parse(before).mcpServers);
    }
  });

  test('starts afresh once, with the history, when its session is lost', async () => {
    const { gateway, model, home, say, notices } = await startRig();
    const thread = await gateway.newThread(cli.id);
    await say(thread, 'The code word is quince.');
    await gateway.stop();
    rmSync(join(home, cli.sessionsDir), { recursive: true });
    await gateway.start();

    expect(await say(thread, 'What is it?')).toBe('ECHO What is it?');
    expect(model.requests.at(-1).userTexts.at(-1)).toContain('The code word is quince.');
    await say(thread, 'And again?');
    expect(await notices(thread)).toEqual(['session_reset', 'history_carried']);
  });

  test('keeps its tools through a reload, and its old grant is refused', async () => {
    const { gateway, model, home, say, configure } = await startRig({ variants });
    const thread = await gateway.newThread(`${cli.id}-tapped`);
    const gate = join(home, 'gate');
    const first = await gateway.client.threads.send(thread, {
      text: `CALL notes hold ${JSON.stringify({ gate })}`,
    });
    await expect.poll(() => existsSync(gate)).toBe(true);
    await configure({ model: OTHER_MODEL[cli.id] }, { notes: NOTES, diary: NOTES });
    rmSync(gate);
    expect((await gateway.ended(first.run_id)).text).toContain('released');

    expect(await say(thread, 'CALL diary shout {"text": "fig"}')).toContain('FIG');
    const { path, json } = model.requests.at(-1);
    expect(JSON.parse(json).model ?? path).toContain(OTHER_MODEL[cli.id]);
    const { url, grant } = firstAccess(home);
    const reuse = await fetch(url, {
      method: 'POST',
      headers: { authorization: `Bearer ${grant}` },
    });
    expect(reuse.status).toBe(401);
  });

  test('is given no secret, and its grant only on stdin', async () => {
    const secret = 'canary-7f3a9c1e5b';
    const { gateway, model, home, say, processOf } = await startRig({
      variants,
      env: { NOTES_TOKEN: secret },
      mcpServers: { notes: { ...NOTES, env: { NOTES_TOKEN: '${NOTES_TOKEN}' } } },
    });
    const thread = await gateway.newThread(`${cli.id}-tapped`);
    expect(await say(thread, 'CALL notes leak {}')).toContain('was refused');

    const { argv, env } = processOf(thread);
    const { grant } = firstAccess(home);
    const sent = readFileSync(join(home, 'stdin.log'), 'utf8');
    const seenByModel = model.requests.map(({ json }) => json).join();
    for (const hidden of [secret, grant, gateway.token]) {
      expect([argv, env, seenByModel].join()).not.toContain(hidden);
    }
    expect(sent).not.toContain(secret);
    for (const folder of [home, gateway.env.TMPDIR]) {
      expect([...filesHolding(folder, secret), ...filesHolding(folder, grant)]).toEqual([]);
    }
  });
});

test('a thread passes from agent to agent with its history, and opens in a terminal', async () => {
  const { gateway, model, say, processOf } = await startRig();
  const thread = await gateway.newThread('claude');
  await say(thread, 'The code word is quince.');

  for (const cli of [...CLIS].reverse()) {
    await gateway.client.threads.update(thread, { agent_id: cli.id });
    await say(thread, `Over to ${cli.id}.`);
    expect(model.requests.at(-1).userTexts.at(-1)).toContain('The code word is quince.');

    const { command, args } = await gateway.client.threads.terminal(thread);
    const isForTools = (arg) => /^--(mcp-)?config|^mcp_servers/.test(arg);
    expect([command, ...args.filter((arg) => !isForTools(arg))]).toEqual([
      cli.command,
      cli === codex ? 'resume' : '--resume',
      expect.stringMatching(/^[\da-f-]{36}$/),
      ...(cli === codex ? ['--no-daemon'] : []),
      ...(cli.model ? [`--model=${cli.model}`] : []),
    ]);
    expect(filesHolding(join(gateway.env.HOME, cli.sessionsDir), args[1])).not.toEqual([]);
    expect(processOf(thread)).toBeUndefined();
  }
});

test("a server takes the place of the CLI's own one of that name, and may be direct", async () => {
  const mcpServers = { own: NOTES, straight: { ...NOTES, direct: true } };
  const { gateway, say, toolCalls } = await startRig({ mcpServers });
  for (const cli of CLIS) {
    const thread = await gateway.newThread(cli.id);
    const own = cli.id === 'claude' ? 'own' : 'own_gw';
    expect(await say(thread, `CALL ${own} shout {"text": "sloe"}`)).toContain('SLOE');

    const run = await gateway.ask(thread, 'CALL straight shout {"text": "haw"}');
    expect(run.text).toContain('HAW');
    expect(await toolCalls(run)).toEqual([]);
    const calls = (await gateway.events(thread, 'tool_started')).filter(({ server }) => server);
    expect(calls).toMatchObject([
      { server: 'own', tool: 'shout' },
      { server: 'straight', tool: 'shout' },
    ]);
    expect(existsSync(join(gateway.env.HOME, 'own-server-ran'))).toBe(false);
  }
});

test('Gemini CLI loads its session with nothing but an API key set', async () => {
  const { gateway, model, say, configure } = await startRig();
  const thread = await gateway.newThread(gemini.id);
  await say(thread, 'hello');
  // With no base URL there is no model to ask, so a spoiled grant ends the turn just after loading.
  await configure(tapped(gemini, { TAP_SPOIL_GRANT: '1', GOOGLE_GEMINI_BASE_URL: undefined }));
  expect((await gateway.ask(thread, 'hello again')).error.code).toBe('mcp_unavailable');
  expect(model.refusedHosts).toEqual([]);
});
