// The provider contract: questions reach a person, and what the person says reaches the model.
import { beforeAll, describe, expect, test } from 'vitest';
import { runCli, startCli } from '../../cli/harness.ts';
import { TestClock } from '../../support/clock.ts';
import { CLIS, claude, codex } from '../support/clis.ts';
import { startRig, supportFile } from '../support/rig.ts';

const TABLES = { command: process.execPath, args: [supportFile('asking-server.mjs')] };
const question = 'Which database?';
const options = [
  { label: 'Postgres', description: 'A server' },
  { label: 'SQLite', description: 'A file' },
];
const asked = { header: 'Database', question, options };
const DIALOGUES = {
  claude: `TOOL AskUserQuestion ${JSON.stringify({ questions: [{ ...asked, multiSelect: false }] })}`,
  codex: `TOOL message_user.request_user_input ${JSON.stringify({ questions: [{ ...asked, id: 'db' }] })}`,
};

const MODES = ['ask', 'full', 'read_only'];
/** Codex gives a model that it does not know the tool that waits for its answer. */
const waitingIn = (permission_mode) => (cli) => ({
  permission_mode,
  mcp_servers: [],
  ...(cli === codex && { model: 'local-model' }),
});

const clock = new TestClock();
let rig;
beforeAll(async () => {
  rig = await startRig({
    clock,
    variants: {
      full: { permission_mode: 'full', mcp_servers: ['tables'] },
      ...Object.fromEntries(MODES.map((mode) => [`in-${mode}`, waitingIn(mode)])),
      direct: { mcp_servers: ['booking'] },
      '': { mcp_servers: ['tables'] },
    },
    mcpServers: { tables: TABLES, booking: { ...TABLES, direct: true } },
  });
});

/** Sends a message that leads to a question, which `act` deals with. */
async function converse(thread, text, act) {
  const run = await rig.gateway.client.threads.send(thread, { text });
  const approval = await rig.untilEvent(run, 'approval_requested');
  await act(approval);
  const ended = await rig.gateway.ended(run.run_id);
  expect(ended).toMatchObject({ status: 'completed' });
  return { ...approval, reply: ended.text, modelSaw: rig.model.requests.at(-1).json };
}

const answering = (answer) => (approval) =>
  rig.gateway.client.approvals.answer(approval.approval_id, answer);
const waitingOut = ({ expires_at }) => clock.advance(Date.parse(expires_at) - clock.now());

describe.each([claude, codex])("$id's own question", ({ id }) => {
  test.each(MODES)('is answered in the mode %s', async (mode) => {
    const thread = await rig.gateway.newThread(`${id}-in-${mode}`);
    const answer = answering({ answers: { 1: 'DuckDB, please' } });
    const { questions, reply } = await converse(thread, DIALOGUES[id], answer);
    expect(questions).toMatchObject([{ text: question, choices: options }]);
    expect(reply).toMatch(/^RESULT .*DuckDB, please/s);
    if (mode !== 'ask') return;

    const unanswered = await converse(thread, DIALOGUES[id], waitingOut);
    expect(unanswered.reply).toMatch(/^RESULT .*Nobody answered the question in time/s);

    const run = await rig.gateway.client.threads.send(thread, { text: DIALOGUES[id] });
    const withdrawn = await rig.untilEvent(run, 'approval_requested');
    await rig.gateway.client.threads.interrupt(thread);
    await expect(answer(withdrawn)).rejects.toThrow('it was cancelled');
    expect(await rig.say(thread, 'still there?')).toBe('ECHO still there?');
  });

  test('comes from a server that it is connected to directly, too', async () => {
    const thread = await rig.gateway.newThread(`${id}-direct`);
    const answer = answering({ answers: { room: 'cellar', guests: '4' } });
    const { server, reply } = await converse(thread, 'CALL booking book {}', answer);
    expect(server).toBe('booking');
    expect(reply).toContain('"room":"cellar"');
    expect(reply).toContain('"guests":4');
  });
});

test("Codex's default model asks as it works, and its run waits for the outcome", async () => {
  const thread = await rig.gateway.newThread('codex');
  const questions = [{ title: question, options: ['Postgres', 'SQLite'] }];
  const dialogue = `TOOL request_user_input_async ${JSON.stringify({ questions })}`;
  const afterItsTurn = (act) => async (approval) => {
    const said = async () => (await rig.gateway.events(thread, 'text')).at(-1);
    await expect
      .poll(said)
      .toMatchObject({ run_id: approval.run_id, text: expect.stringMatching(/^RESULT/) });
    await act(approval);
  };

  const answer = answering({ answers: { 1: 'SQLite' } });
  const answered = await converse(thread, dialogue, afterItsTurn(answer));
  expect(answered.questions[0].choices).toMatchObject([{ label: 'Postgres' }, { label: 'SQLite' }]);
  expect(answered.reply).toMatch(/ECHO .*Which database\?\nAnswer: SQLite$/s);
  const { reply } = await converse(thread, dialogue, afterItsTurn(waitingOut));
  expect(reply).toContain('Nobody answered the question in time');

  const run = await rig.gateway.client.threads.send(thread, { text: dialogue });
  const withdrawn = await rig.untilEvent(run, 'approval_requested');
  await afterItsTurn(() => rig.gateway.client.threads.interrupt(thread))(withdrawn);
  expect(await rig.gateway.ended(run.run_id)).toMatchObject({ status: 'interrupted' });
  await expect(answer(withdrawn)).rejects.toThrow('it was cancelled');
  expect(await rig.say(thread, 'still there?')).toBe('ECHO still there?');
});

test("a server's questions are limited in number, and withdrawn when its call ends", async () => {
  const { client } = rig.gateway;
  const thread_id = await rig.gateway.newThread('claude-full');
  const text = 'CALL tables pester {}';
  const release = rig.model.hold(text);
  const run = await client.threads.send(thread_id, { text });
  await rig.untilEvent(run, 'tool_ended');
  const statuses = async () =>
    (await client.approvals.list({ thread_id, status: 'any' })).approvals.map((one) => one.status);
  await expect.poll(statuses).toEqual(Array(20).fill('cancelled'));
  expect(await client.runs.get(run.run_id)).toMatchObject({ status: 'running' });
  release();
});

test('questions are answered at the terminal, one by one, and a bad answer is asked again', async () => {
  const { gateway } = rig;
  const thread = await gateway.newThread('claude-full');
  const chat = startCli(gateway.env, ['chat', thread], { terminal: true });
  const converses = async (line, words) => {
    chat.child.stdin.write(`${line}\r`);
    await chat.shows(words);
  };
  await chat.shows('Ctrl-C interrupts');
  await converses('CALL tables book {}', '2. cellar');
  await converses('2', 'Type a whole number');
  await converses('many', 'must be');
  await converses('3', '"room":"cellar","guests":3');
  chat.child.stdin.write('\x04');
  await chat.ended;

  const sending = startCli(gateway.env, ['thread', 'send', thread, 'CALL tables book {}']);
  await sending.shows('approval deny');
  const [, id] = /approval answer (\w+)/.exec(sending.output.stderr);
  const answer = async (words) =>
    (await runCli(gateway.env, ['approval', 'answer', id, words])).stdout;
  expect(await answer('garden')).toContain('Question 2 of 2 from the MCP server "tables"');
  expect(await answer('5')).toBe('The question was answered (garden; 5).\n');
  expect((await sending.ended).stdout).toContain('"room":"garden","guests":5');
});

describe.each(CLIS)('$id', (cli) => {
  test("has a server's question answered, and is told when nobody answers", async () => {
    const thread = await rig.gateway.newThread(`${cli.id}-full`);
    const answer = answering({ answers: { room: 'garden', guests: '2' } });
    const { reply } = await converse(thread, 'CALL tables book {}', answer);
    expect(reply).toContain('{"action":"accept","content":{"room":"garden","guests":2}}');

    const { modelSaw } = await converse(thread, 'CALL tables book {}', waitingOut);
    // Codex leaves its script running to read the news, and a real model then waits for it.
    if (cli !== codex) expect(modelSaw).toMatch(/action[\\":]+cancel/);
    expect(modelSaw).toContain('Nobody answered the question in time');
  });

  test('reads why its command was denied', async () => {
    const thread = await rig.gateway.newThread(cli.id);
    const deny = answering({ decision: 'deny', reason: 'Use the staging folder.' });
    const { modelSaw } = await converse(thread, cli.change('mkdir live'), deny);
    expect(modelSaw.match(/Their reason: Use the staging folder/g)).toHaveLength(1);
  });
});
