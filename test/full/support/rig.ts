import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect } from 'vitest';
import { sendUntilFirstWords } from '../../support/first-words.ts';
import { startTestGateway } from '../../support/gateway.ts';
import { cleanUpLater } from '../../support/scratch.ts';
import { writeFiles } from '../../support/write-files.mjs';
import { agentConfig, CLIS } from './clis.ts';
import { ScriptedModel } from './model/server.ts';

export const supportFile = (name) => fileURLToPath(new URL(name, import.meta.url));

/** The user's MCP server in these tests. */
export const NOTES = { command: process.execPath, args: [supportFile('notes-server.mjs')] };

/**
 * A gateway, the scripted model and real CLIs. Each CLI is an agent under its own id,
 * and under `<id>-<name>` for each of `variants`: overrides, or a function of the CLI that gives them.
 */
export async function startRig({
  clis = CLIS,
  variants = {},
  mcpServers = { notes: NOTES },
  launch = startTestGateway,
  ...options
} = {}) {
  const model = await ScriptedModel.start();
  cleanUpLater(() => model.close());
  const gateway = await launch(options);
  const { HOME: home } = gateway.env;
  for (const cli of clis) writeFiles(home, cli.files(model.url, home));

  /** Rewrites the config, with `overrides` for every agent. */
  async function configure(overrides = {}, servers = mcpServers) {
    const agents = clis.flatMap((cli) =>
      Object.entries({ '': {}, ...variants }).map(([name, variant]) => [
        name ? `${cli.id}-${name}` : cli.id,
        agentConfig(cli, model.url, {
          ...(typeof variant === 'function' ? variant(cli, home) : variant),
          ...overrides,
        }),
      ]),
    );
    await gateway.writeConfig({
      mcp_servers: servers,
      agents: Object.fromEntries(agents),
    });
    // A run waits only so long for a server that has never listed its tools.
    for (const [name, { direct }] of Object.entries(servers)) {
      if (!direct) await gateway.client.mcpServers.check(name);
    }
  }
  await configure();

  return {
    model,
    gateway,
    home,
    configure,

    /** The reply to a message, which must succeed. */
    async say(threadId, text) {
      const run = await gateway.ask(threadId, text);
      expect(run).toMatchObject({ status: 'completed', error: null });
      return run.text;
    },

    /** Starts a run whose reply stops after its first words, until `release` is called. */
    async beginReply(threadId, text) {
      const release = model.hold(text);
      return { ...(await sendUntilFirstWords(gateway, threadId, text)), release };
    },

    async notices(threadId) {
      return (await gateway.events(threadId, 'notice')).map(({ code }) => code);
    },

    async toolCalls(run) {
      return (await gateway.client.toolCalls.list({ run_id: run.run_id })).tool_calls;
    },

    /** Resolves once the thread has stored such an event, from the start of `run` on. */
    async untilEvent(run, type) {
      const live = gateway.client.threads.follow(run.thread_id, { after_seq: run.queued_seq });
      for await (const event of live) {
        if (event.type === type) return event;
        if (event.type === 'run_ended') throw new Error(`No ${type}: ${JSON.stringify(event)}`);
      }
    },

    /** The process that the gateway keeps for the thread's agent, if any. */
    processOf(threadId) {
      const processes = readdirSync(gateway.home.children).map((record) => {
        const pid = Number.parseInt(readOrEmpty(join(gateway.home.children, record)), 10);
        return {
          pid,
          argv: readOrEmpty(`/proc/${pid}/cmdline`),
          env: readOrEmpty(`/proc/${pid}/environ`),
        };
      });
      return processes.find(
        ({ env }) => env.includes(`GARYX_THREAD_ID=${threadId}`) && env.includes('GARYX_AGENT_ID='),
      );
    },
  };
}

/** The variant that runs a CLI behind tap.mjs, with that program's settings. */
export function tapped(cli, env) {
  return { command: supportFile('tap.mjs'), env: { TAP_CLI: cli.command, ...env } };
}

function readOrEmpty(path) {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}
