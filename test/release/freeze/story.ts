// Uses a gateway in every way that stores something, then kills it with work in hand. `facts` are
// what the tests need to carry on from there, and `replies` are what the API said at the end.

import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { spawnTestGateway } from '../../support/gateway.ts';
import { holdRun, wokenRun } from '../../support/held-run.ts';
import { callTool } from '../../support/tools.ts';
import { waitUntil } from '../../support/wait.ts';
import { BYTES } from '../surroundings.ts';
import { configOf } from './config.ts';

const HOUR = 3600;
const AWKWARD = 'Žluťoučký kůň 🐎 said "it\'s 100%_done" \\ 日本語\nand a second line';
const PICTURE = { name: 'picture.png', data: BYTES.toString('base64') };

export async function liveThrough(around) {
  const gateway = await spawnTestGateway({ env: around.env, config: configOf(around) });
  const scene = { ...around, gateway, client: gateway.client };
  const facts = { admin_token: gateway.token };
  const chapters = [login, threads, followups, approvals, automations, chats, tokens, team, crash];
  for (const chapter of chapters) Object.assign(facts, await chapter(scene));
  const replies = await readEverything(scene, facts);
  await gateway.kill();
  return { facts: { ...facts, frozen_at: new Date().toISOString() }, replies };
}

async function login({ client, authority }) {
  const redirect_uri = 'http://127.0.0.1:1/callback';
  const { authorization_url } = await client.mcpServers.beginLogin('vault', { redirect_uri });
  const callback_url = await authority.visit(authorization_url);
  await client.mcpServers.finishLogin('vault', { callback_url });
  await waitUntil(async () => (await client.mcpServers.check('notes')).tool_count);
  const { clients, accessTokens, refreshTokens } = authority;
  const known = Object.entries({ clients, accessTokens, refreshTokens });
  return { authority: Object.fromEntries(known.map(([name, map]) => [name, [...map]])) };
}

async function threads({ gateway, client, values }) {
  const project = join(values.home, 'project');
  mkdirSync(project);
  const git = (...args) => execFileSync('git', args, { cwd: project, env: gateway.env });
  git('init', '--quiet');
  git('-c', 'user.name=test', '-c', 'user.email=', 'commit', '--allow-empty', '-m', 'Start');
  await gateway.newThread('echo', { workspace_dir: project, worktree: true, title: 'A worktree' });
  await gateway.ask(await gateway.newThread('broken', { workspace_dir: project }), 'Fail.');

  const talk = await gateway.newThread('echo');
  const send = (text, idempotencyKey) => client.threads.send(talk, { text }, { idempotencyKey });
  const { run_id } = await gateway.ended((await send(AWKWARD, 'a-message')).run_id);
  const receipt = await send('/newthread', 'a-command');

  const session = await gateway.newThread('acp');
  await gateway.ask(session, 'shell echo remembered');
  // The agent's own file lists that run's endpoints, which mean nothing afterwards.
  const saved = readdirSync(values.home).find((name) => name.startsWith('session-'));
  const { mcpServers: _, ...memory } = JSON.parse(readFileSync(join(values.home, saved), 'utf8'));
  writeFileSync(join(values.home, saved), JSON.stringify(memory));

  const attaching = await holdRun(gateway);
  await attaching.finish();
  await client.threads.send(attaching.threadId, { text: 'Look.', attachments: [PICTURE] });
  const { attachments } = await (await wokenRun(gateway, attaching.threadId)).finish('I see.');

  // The audit and the usage outlive their thread.
  const deleted = await holdRun(gateway);
  await callTool(deleted, 'status');
  await deleted.finish();
  await client.threads.delete(deleted.threadId);
  return {
    talk: { thread_id: talk, run_id, receipt },
    session_thread: session,
    deleted_thread: deleted.threadId,
    seen_attachment: attachments[0].path,
  };
}

async function followups({ gateway, client }) {
  const schedule = async (run, request) => {
    const { structuredContent, text } = await callTool(run, 'schedule_followup', request);
    if (!structuredContent) throw new Error(text);
    return { thread_id: run.threadId, schedule_id: structuredContent.schedule_id };
  };
  const watching = async (prompt) => {
    const run = await holdRun(gateway);
    const note = await writeNote(client, run);
    const watch = { server: 'notes', tool: 'read', arguments: { file: 'note.txt' } };
    const request = { prompt, delay_seconds: 100 * HOUR, watch: { ...watch, every_seconds: HOUR } };
    const followup = await schedule(run, request);
    await run.finish();
    return { ...followup, note };
  };

  const first = await holdRun(gateway);
  await schedule(first, { delay_seconds: HOUR, prompt: 'Replaced.' });
  const { schedule_id } = await schedule(first, { delay_seconds: HOUR, prompt: 'Cancelled.' });
  await client.followups.cancel(schedule_id);
  await schedule(first, { delay_seconds: 1, prompt: 'Fired.' });
  await first.finish();
  const woken = await wokenRun(gateway, first.threadId);
  const timer = await schedule(woken, { delay_seconds: HOUR, prompt: AWKWARD, reason: 'To check' });
  await woken.finish('NO_REPLY');

  return {
    timer: { ...timer, prompt: AWKWARD },
    changing_watch: await watching('The note has changed.'),
    quiet_watch: await watching('This note never changes.'),
  };
}

async function approvals(scene) {
  const { gateway, client } = scene;
  const run = await holdRun(gateway, { agentId: 'careful' });
  await writeNote(client, run);
  await callTool(run, 'search', { query: 'Denied by a rule' });
  await gateway.writeConfig(configOf(scene, { approval_timeout_seconds: 0.2 }));
  await readNote(run);
  await gateway.writeConfig(configOf(scene));
  for (const decision of ['deny', 'allow', 'allow_for_thread']) {
    const call = readNote(run);
    await client.approvals.answer((await gateway.nextApproval()).approval_id, decision);
    await call;
  }
  await readNote(run, 'missing.txt');
  await run.finish();

  const stopped = await holdRun(gateway, { agentId: 'careful' });
  readNote(stopped).catch(() => {});
  await gateway.nextApproval();
  await client.threads.interrupt(stopped.threadId);
  await gateway.ended(stopped.runId);
  return { trusted_thread: run.threadId };
}

async function automations({ gateway, client, values }) {
  const create = async (label, schedule, rest = {}) =>
    (await client.automations.create({ label, prompt: `${label}.`, schedule, ...rest }))
      .automation_id;
  const paused = { paused: true };
  const reply_to = { account: 'telegram:main', chat: '101' };
  await create('Weekdays', { kind: 'daily', time: '09:30', weekdays: ['mon', 'fri'] }, paused);
  await create('Monthly', { kind: 'cron', expression: '0 6 1 * *' }, { ...paused, reply_to });
  const due = await create('Twice a day', { kind: 'interval', every_hours: 12 });
  await gateway.ended((await client.automations.run(due)).run_id);

  const thread_id = await gateway.newThread('held');
  const at = new Date(Date.now() + 2000).toISOString();
  const once = await create('Once', { kind: 'once', at }, { thread_id });
  await client.automations.run(once).catch(() => {});
  await waitUntil(async () => (await client.automations.activity(once)).activity.length === 2);
  await (await wokenRun(gateway, thread_id, 0)).finish();

  const workspace_dir = join(values.home, 'gone');
  mkdirSync(workspace_dir);
  const schedule = { kind: 'interval', every_hours: 1 };
  const homeless = await create('Homeless', schedule, { ...paused, workspace_dir });
  rmSync(workspace_dir, { recursive: true });
  await client.automations.run(homeless).catch(() => {});

  const stopped = { ...paused, thread_id: await gateway.newThread('acp'), prompt: 'limit' };
  const limited = await create('Stopped by a usage limit', schedule, stopped);
  await gateway.ended((await client.automations.run(limited)).run_id);
  return { due_automation: due, limited: { automation_id: limited, thread_id: stopped.thread_id } };
}

async function chats({ client, telegram, slack }) {
  const ask = async (service, user, text, options?) => {
    await waitUntil(() => service.isListening);
    const count = service.posted.length;
    service.say(user, text, options);
    await waitUntil(() => service.posted.length > count);
  };
  const deliver = async (account, chat, status) => {
    const { deliveries } = await client.channels.send({ account, chat, text: `To be ${status}.` });
    const { delivery_id } = deliveries[0];
    await waitUntil(async () => (await client.channels.delivery(delivery_id)).status === status);
  };

  await ask(slack, slack.users.ann, 'Hello from Slack.');
  slack.failNext(...Array(5).fill('drop'));
  const givenUp = deliver('slack:main', `D${slack.users.bob}`, 'unknown');

  const { ann, eve } = telegram.users;
  await ask(telegram, ann, 'Hello from Telegram.');
  await ask(telegram, ann, '/newthread', { message_id: 1000 });
  await ask(telegram, ann, 'In a topic.', { group: true, mention: true, topic: 7 });
  await ask(telegram, eve, 'Let me in.');
  await client.channels.pair({ code: (await client.channels.pairings()).pairings[0].code });
  await waitUntil(() => telegram.texts(eve).length === 2);
  await ask(telegram, '667', 'And me.');
  telegram.failNext('invalid', 'invalid');
  await deliver('telegram:main', ann, 'failed');
  await givenUp;
  return { paired_sender: eve };
}

async function tokens({ gateway, client }) {
  const { token: member_token } = await client.tokens.create({ name: 'member' });
  const { token: session_token } = await client.sessions.open();
  const sign_in_code = (await client.sessions.link()).url.split('#code=')[1];
  const member = new client.constructor({ url: gateway.url, token: member_token });
  const { run_id } = await member.threads.send(await gateway.newThread('echo'), { text: 'Mine.' });
  await gateway.ended(run_id);
  return { member_token, session_token, sign_in_code };
}

async function team({ client, values }) {
  if (!values.database) return {};
  const second = await spawnTestGateway({
    env: { GARYX_HOME: join(values.home, 'second') },
    config: { gateway: { database_url: values.database, node_id: 'second' } },
  });
  await client.nodes.update('second', { draining: true });
  await second.stop();
  rmSync(join(values.home, 'second'), { recursive: true });
  return { nodes: (await client.status()).nodes };
}

/** Leaves work at every stage: running, asking, queued, coming in and going out. */
async function crash({ gateway, client, telegram }) {
  const running = await holdRun(gateway, { agentId: 'careful' });
  readNote(running).catch(() => {});
  const { approval_id } = await gateway.nextApproval();
  const message = { text: 'Next in line.', attachments: [PICTURE] };
  const queued = await client.threads.send(running.threadId, message);

  const { ann, bob } = telegram.users;
  telegram.holdsFiles = true;
  telegram.say(bob, 'Still coming in.', { files: [{ name: 'incoming.bin', content: BYTES }] });
  const bound = async () => (await client.channels.bindings()).bindings;
  const incoming = await waitUntil(async () => (await bound()).find(({ chat }) => chat === bob));

  telegram.failNext('hang');
  const to = { account: 'telegram:main', chat: ann };
  await client.channels.send({ ...to, text: 'Cut off.' });
  await waitUntil(() => telegram.texts(ann).includes('Cut off.'));
  await client.channels.send({ ...to, text: 'Never tried.', attachments: [PICTURE] });
  return {
    running: { thread_id: running.threadId, run_id: running.runId, approval_id },
    queued_run: queued.run_id,
    incoming: { thread_id: incoming.thread_id, file_id: [...telegram.files.keys()].at(-1) },
  };
}

async function readEverything({ gateway, client }, facts) {
  const { threads } = await client.threads.list({ limit: 1000 });
  const { automations } = await client.automations.list();
  const ids = threads.map(({ thread_id }) => thread_id);
  const busy = [facts.running.thread_id, facts.incoming.thread_id];
  const settled = [...ids.filter((id) => !busy.includes(id)), facts.deleted_thread];
  const paths = [
    ...['threads', 'followups', 'tool-calls', 'tokens', 'automations'],
    ...['approvals?status=any', 'search?q=e', 'search?q=ŽLUŤOUČ', 'search?q=日本語 100%25_done'],
    ...['channels/bindings', 'channels/pairings?status=any', 'channels/deliveries'],
    ...ids.flatMap((id) => [`threads/${id}/runs`, `threads/${id}/events`]),
    ...automations.map(({ automation_id }) => `automations/${automation_id}/activity`),
    ...settled.map((id) => `usage?by=agent&thread_id=${id}`),
  ];

  const replies = {};
  for (const path of paths) {
    const response = await gateway.fetch(`/api/${path}`);
    const { next_cursor, ...reply } = await response.json();
    if (!response.ok || next_cursor) throw new Error(`${path} failed, or has another page.`);
    // Each reply is one list, but for the report of usage, whose other fields tell today's date.
    replies[path] = reply.usage ? { usage: reply.usage } : reply;
  }
  return replies;
}

async function writeNote(client, run) {
  const path = join((await client.threads.get(run.threadId)).workspace_dir, 'note.txt');
  writeFileSync(path, 'As it was.');
  return path;
}

function readNote(run, file = 'note.txt') {
  return callTool(run, 'read', { file }, 'notes');
}
