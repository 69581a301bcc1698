// What today's gateway must make of a release's data, on either database. It asks through the API
// alone and allows added fields, so a migration is free to store things as it likes.

import { readFileSync, writeFileSync } from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { heldRun, holdRun, wokenRun } from '../support/held-run.ts';
import { callTool } from '../support/tools.ts';
import { waitUntil } from '../support/wait.ts';
import { readFrozen, releasedSurface } from './releases.ts';
import { BYTES } from './surroundings.ts';
import { thaw } from './thaw.ts';

const SECOND = 1000;
const DAY = 86_400 * SECOND;
const IN_HAND = ['queued', 'running', 'pending', 'sending'];
const PROGRESS = [
  ...['status', 'agent_id', 'text', 'error', 'unknown_attempts', 'last_seq', 'title'],
  ...['started_at', 'ended_at', 'resolved_at', 'updated_at'],
];

export function describeFrozenData(release, engine) {
  describe(`the ${engine.name} data of release ${release}`, () => {
    describe('as frozen', () => isComplete(release, engine));
    describe('opened at once', () => carriesOn(release, engine));
    describe('opened a day later', () => catchesUp(release, engine));
  });
}

function isComplete(release, { name, emptyTables }) {
  test('has rows in every table', () => {
    const dump = readFrozen(release, `${name}/database.sql`).replaceAll('"', '');
    const tables = [...dump.matchAll(/^CREATE TABLE (?:public\.)?(\w+) /gm)].map(([, one]) => one);
    const isEmpty = (table) => !new RegExp(`^INSERT INTO (public\\.)?${table} `, 'm').test(dump);
    expect(tables).toContain('threads');
    expect(tables.filter(isEmpty)).toEqual(emptyTables);
  });

  test.each([
    ['events', 'type'],
    ['runs', 'status'],
    ['runs', 'origin'],
    ['threads', 'workspace_kind'],
    ['approvals', 'status'],
    ['tool_calls', 'outcome'],
    ['activity', 'outcome'],
    ['tokens', 'kind'],
    ['pairings', 'status'],
    ['deliveries', 'status'],
  ])('has %s of every %s', (list, field) => {
    const line = new RegExp(`^route GET .*\\.${list}\\[\\](?:\\(\\w+\\))?\\.${field} = (.+)`);
    const possible = releasedSurface(release).flatMap((one) => line.exec(one)?.[1] ?? []);
    const replies = Object.values(JSON.parse(readFrozen(release, `${name}/replies.json`)));
    const stored = replies.flatMap((reply) => reply[list] ?? []).map((item) => item[field]);
    expect(new Set(stored)).toEqual(new Set(possible));
  });
}

function carriesOn(release, engine) {
  let old, gateway, facts, telegram, slack, slackThread;
  const today = {};

  beforeAll(async () => {
    old = await thaw(release, engine);
    ({ facts, telegram, slack } = old);
    telegram.files.set(facts.incoming.file_id, BYTES);
    slack.say(slack.users.ann, 'Said before the cursor.', { ts: '1700000000.000001' });
    slack.say(slack.users.ann, 'Said while it was down.', { ts: '1900000000.000001' });
    const { bindings } = old.replies['channels/bindings'];
    slackThread = bindings.find(({ account }) => account === 'slack:main').thread_id;
    gateway = await old.start(SECOND);
    // Read first, so that no test's own doings are in it.
    for (const path of [...Object.keys(old.replies), 'mcp-servers']) {
      today[path] = await (await gateway.fetch(`/api/${path}`)).json();
    }
  });

  test('gives every reply that the release gave', () => {
    const { frozen_at, running, incoming } = facts;
    const { last_seq } = old.replies.threads.threads.find(
      (one) => one.thread_id === running.thread_id,
    );
    const isOld = (item) => {
      // Recovery adds an audit row and events, which bear the time of the crash.
      const isAdded = item.seq ? item.seq > last_seq : item.call_id;
      const isRecovered = isAdded && item.run_id === running.run_id;
      return !isRecovered && (item.created_at ?? item.at ?? item.started_at ?? '') <= frozen_at;
    };
    // Work in hand moves on at once, as do the two threads for which a chat has a message.
    const lasting = (item) => {
      const isInHand = IN_HAND.includes(item.status) && !('code' in item);
      const getsMessage =
        'last_seq' in item && [incoming.thread_id, slackThread].includes(item.thread_id);
      if (!isInHand && !getsMessage) return item;
      return Object.fromEntries(Object.entries(item).filter(([key]) => !PROGRESS.includes(key)));
    };

    for (const [path, reply] of Object.entries(old.replies)) {
      const [[list, items]] = Object.entries(reply);
      if (list === 'usage' && path.endsWith(slackThread)) continue;
      expect.soft(today[path][list]?.filter(isOld), path).toMatchObject(items.map(lasting));
    }
  });

  test('keeps the files of workspaces and attachments', () => {
    expect(readFileSync(facts.seen_attachment)).toEqual(BYTES);
    expect(readFileSync(facts.quiet_watch.note, 'utf8')).toBe('As it was.');
  });

  test('loads its config without a warning', async () => {
    expect((await gateway.client.status()).config).toMatchObject({ error: null, warnings: [] });
    const run = await gateway.ask(await gateway.newThread('echo'), '/review this');
    expect(run.text).toBe('Review this.');
  });

  test.each([
    ['admin_token', 'GET', '/api/tokens', 200],
    ['member_token', 'GET', '/api/threads', 200],
    ['member_token', 'GET', '/api/tokens', 403],
    ['session_token', 'GET', '/api/threads', 200],
    ['sign_in_code', 'POST', '/api/sessions', 201],
  ])('answers its %s on %s %s with %i', async (secret, method, path, status) => {
    const headers = { authorization: `Bearer ${facts[secret]}` };
    expect((await gateway.fetch(path, { method, headers })).status).toBe(status);
  });

  test('counts new threads on from the old ones', async () => {
    await gateway.newThread('echo');
    const { threads } = await gateway.client.threads.list({ limit: 1000 });
    expect((await gateway.client.status()).threads.total).toBe(threads.length);
  });

  test('does not repeat a message or a command whose key it has seen', async () => {
    const { thread_id, run_id, receipt } = facts.talk;
    const again = (text, idempotencyKey) =>
      gateway.client.threads.send(thread_id, { text }, { idempotencyKey });
    const [{ prompt }] = old.replies[`threads/${thread_id}/runs`].runs;
    expect(await again(prompt, 'a-message')).toMatchObject({ run_id });
    expect(await again('/newthread', 'a-command')).toMatchObject(receipt);
  });

  test("resumes an agent's session", async () => {
    const { text } = await gateway.ask(facts.session_thread, 'describe');
    expect(JSON.parse(text).prompts[0].at(-1).text).toContain('shell echo remembered');
  });

  test('ends the run that was cut off, with its call and its question', async () => {
    const { thread_id, run_id, approval_id } = facts.running;
    const { runs, toolCalls, approvals } = gateway.client;
    const crashed = { status: 'interrupted', error: { code: 'gateway_crashed' } };
    expect(await runs.get(run_id)).toMatchObject(crashed);
    expect((await toolCalls.list({ run_id })).tool_calls).toMatchObject([
      { server: 'notes', tool: 'read', arguments: { file: 'note.txt' }, outcome: 'cancelled' },
    ]);
    expect((await approvals.list({ thread_id, status: 'any' })).approvals).toMatchObject([
      { approval_id, status: 'cancelled' },
    ]);
  });

  test('starts the queued run, with the bytes of its attachment', async () => {
    const run = await heldRun(gateway, await gateway.client.runs.get(facts.queued_run));
    expect(run.prompt).toContain('Next in line.');
    expect(readFileSync(JSON.parse(run.env.GARYX_ATTACHMENTS)[0].path)).toEqual(BYTES);
    expect(await run.finish()).toMatchObject({ status: 'completed' });
  });

  test('does not ask again about a tool that was allowed for a thread', async () => {
    const run = await holdRun(gateway, { threadId: facts.trusted_thread });
    expect((await callTool(run, 'read', { file: 'note.txt' }, 'notes')).text).toBe('As it was.');
    await run.finish();
  });

  test('holds back an automation that waits for a usage limit to reset', async () => {
    const attempt = gateway.client.automations.run(facts.limited.automation_id);
    await expect(attempt).rejects.toMatchObject({ code: 'conflict' });
  });

  test("knows an MCP server's tools without starting it", () => {
    const notes = today['mcp-servers'].mcp_servers.find(({ name }) => name === 'notes');
    expect(notes).toMatchObject({ connections: 0, tools: [{ name: 'read', read_only: true }] });
  });

  test('is still logged in to an MCP server', async () => {
    const run = await holdRun(gateway);
    expect((await callTool(run, 'echo', { said: 1 }, 'vault')).text).toBe('{"said":1}');
    expect(old.authority.refreshes).toBe(0);
    await run.finish();
  });

  test('sends what was unsent, in order and with its file, and nothing else', async () => {
    const sent = () => telegram.shown(telegram.users.ann);
    await expect.poll(() => sent().at(-1)?.file).toEqual({ name: 'picture.png', content: BYTES });
    expect(sent().map(({ text }) => text)).toEqual([
      expect.stringMatching(/repeat.*Cut off\.$/s),
      'Never tried.',
      '',
    ]);
  });

  test('answers the chat message that it had not yet passed on', async () => {
    await expect.poll(() => telegram.texts(telegram.users.bob)[0]).toContain('Still coming in.');
    const [{ attachments }] = await gateway.runs(facts.incoming.thread_id);
    expect(readFileSync(attachments[0].path)).toEqual(BYTES);
  });

  test('lets a paired sender in', async () => {
    const chat = telegram.say(facts.paired_sender, 'Back again.', { message_id: 2000 });
    await expect.poll(() => telegram.texts(chat)).toEqual(['Back again.']);
  });

  test("reads a chat's history on from its cursor, into the thread that it is bound to", async () => {
    await expect.poll(() => slack.texts()).toEqual(['Said while it was down.']);
    const prompts = (await gateway.runs(slackThread)).map(({ prompt }) => prompt);
    expect(prompts).toEqual(['Hello from Slack.', 'Said while it was down.']);
  });

  engine.alsoTest?.(() => ({ gateway, facts }));
}

function catchesUp(release, engine) {
  let gateway, facts, authority;

  beforeAll(async () => {
    const old = await thaw(release, engine);
    ({ facts, authority } = old);
    old.telegram.files.set(facts.incoming.file_id, BYTES);
    writeFileSync(facts.changing_watch.note, 'As it is now.');
    gateway = await old.start(DAY);
  });

  test('fires the follow-up that fell due', async () => {
    const { thread_id, prompt } = facts.timer;
    expect((await wokenRun(gateway, thread_id, 2)).prompt).toContain(prompt);
  });

  test('fires the watch whose result has changed, and not the other', async () => {
    const { changing_watch: changing, quiet_watch: quiet } = facts;
    const { toolCalls, followups } = gateway.client;
    const calls = async () => (await toolCalls.list({ thread_id: quiet.thread_id })).tool_calls;
    const poll = { schedule_id: quiet.schedule_id, outcome: 'ok' };
    await expect.poll(async () => (await calls()).at(-1)).toMatchObject(poll);

    const woken = await wokenRun(gateway, changing.thread_id);
    expect(woken.prompt).toMatch(/As it is now\..*The note has changed\./s);
    await woken.finish();
    const pending = await followups.list({ thread_id: quiet.thread_id });
    expect(pending.followups).toMatchObject([{ schedule_id: quiet.schedule_id }]);
  });

  test('continues the run that a usage limit stopped', async () => {
    const next = await waitUntil(async () => (await gateway.runs(facts.limited.thread_id))[1]);
    expect(next).toMatchObject({ origin: 'followup', prompt: expect.stringMatching(/\nlimit$/) });
  });

  test('runs the automation that fell due, once', async () => {
    const activity = async () =>
      (await gateway.client.automations.activity(facts.due_automation)).activity;
    await expect.poll(activity).toMatchObject([
      { missed: 1, run_status: 'completed' },
      { scheduled_for: null, run_status: 'completed' },
    ]);
  });

  test('renews its login to an MCP server', async () => {
    const run = await holdRun(gateway);
    expect((await callTool(run, 'echo', {}, 'vault')).text).toBe('{}');
    expect(authority.refreshes).toBe(1);
  });
}
