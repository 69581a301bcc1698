// The agent under load: node agent.mjs <ledger>. A prompt ends with "job <name> <kind>".
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { witness } from './ledger.mjs';

const ledger = process.argv[2];
const { GARYX_RUN_ID: run_id, GARYX_THREAD_ID: thread_id } = process.env;
witness(ledger, 'process', { pid: process.pid });
witness(ledger, 'started', { run_id, thread_id });

const prompt = await text(process.stdin);
const [, job, kind] = /job (\S+) (\w+)\s*$/.exec(prompt);
const { mcpServers } = JSON.parse(readFileSync(process.env.GARYX_MCP_CONFIG, 'utf8'));

async function call(server, name, args) {
  const { url, headers } = mcpServers[server];
  const types = {
    'content-type': 'application/json',
    accept: 'application/json, text/event-stream',
  };
  const body = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: args } };
  const post = request(url, { method: 'POST', headers: { ...headers, ...types } });
  const [response] = await once(post.end(JSON.stringify(body)), 'response');
  const reply = await text(response);
  const { result } = JSON.parse(reply.match(/\{.*/g).at(-1));
  if (!result) throw new Error(reply);
  return result;
}

async function callRecorder(tool, nonce) {
  const { isError = false } = await call('recorder', tool, { nonce });
  witness(ledger, 'answered', { run_id, nonce, isError });
}

const KINDS = {
  plain() {},
  attach() {
    const [{ path }] = JSON.parse(process.env.GARYX_ATTACHMENTS);
    if (readFileSync(path, 'utf8') !== job) throw new Error('The attachment is not the one sent.');
  },
  async calls() {
    for (const n of [1, 2, 3]) await callRecorder('note', `${job}/${n}`);
  },
  ask: () => callRecorder('guarded', job),
  async followup() {
    const args = { delay_seconds: 1, prompt: `job ${job}-woken calls` };
    const { structuredContent } = await call('garyx', 'schedule_followup', args);
    witness(ledger, 'scheduled', { job, schedule_id: structuredContent.schedule_id });
  },
  /** The tool's answer never changes, so it is polled until the deadline. */
  async watch() {
    const watch = { server: 'recorder', tool: 'peek', arguments: { nonce: job }, every_seconds: 1 };
    const args = { delay_seconds: 3, prompt: `job ${job}-woken plain`, watch };
    const { structuredContent } = await call('garyx', 'schedule_followup', args);
    witness(ledger, 'scheduled', { job, schedule_id: structuredContent.schedule_id });
  },
  large() {
    if (prompt.split('\n').length < 10_000) throw new Error('The message is not whole.');
  },
  /** Leaves a process in a group of its own, which only the gateway would ever end. */
  async stray() {
    const options = { detached: true, stdio: 'ignore' };
    const child = spawn('sh', ['-c', 'sleep 600; :', ledger], options);
    witness(ledger, 'process', { pid: child.pid });
    child.unref();
    await callRecorder('note', job);
  },
};

await KINDS[kind]();
console.log(`done ${job}`);
