import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import type { Command } from 'commander';
import { messageOf } from '../../base/errors.ts';
import { REDACTED } from '../../base/redactor/markers.ts';
import { locateGateway } from '../../config/access.ts';
import { locateHome } from '../../config/home.ts';
import { GaryxError } from '../../protocol/errors.ts';
import type { TerminalCommand, Thread } from '../../protocol/threads.ts';
import { connect } from '../shared/connect.ts';
import { resolveThreadId } from '../shared/ids.ts';
import { type JsonFlag, printJson } from '../shared/output.ts';

export function addOpenCommand(thread: Command): void {
  thread
    .command('open')
    .description("resume the thread's session in the agent's own CLI, in this terminal")
    .argument('<thread>')
    .option('--json', 'print the command as JSON, and do not run it')
    .action(async (given: string, flags: JsonFlag) => {
      const client = connect();
      const threadId = await resolveThreadId(client, given);
      const terminal = await client.threads.terminal(threadId);
      if (flags.json) return printJson(terminal);
      const thread = await client.threads.get(threadId);
      const agent = await agentHere(thread.agent_id);
      const { command, args } = terminal.confined ?? terminal;
      // The command begins with the agent's own arguments.
      const restored = args.map((arg, at) => (arg.includes(REDACTED) && agent.args[at]) || arg);
      const program = { command, args: restored, cwd: terminal.cwd };

      // The terminal sends these two to the CLI as well, and they are its to act on.
      for (const signal of ['SIGINT', 'SIGQUIT']) process.on(signal, () => {});
      const { code, signal } = terminal.confined
        ? await handOverConfined(thread, program)
        : await handOver(program, { ...agent.env, GARYX_THREAD_ID: threadId });
      process.exitCode = signal ? 128 + constants.signals[signal] : (code ?? 1);
    });
}

/** From the config file, since an agent's `env` and `args` may hold secrets and the API gives out none. */
async function agentHere(agentId: string) {
  const { loadConfig } = await import('../../config/load.ts');
  const { config, secrets } = loadConfig(locateHome(process.env), process.env);
  const agent = config.agents[agentId];
  if (agent) {
    const env = { ...secrets.environmentFor(agent.provider_type), ...agent.env };
    return { args: agent.args, env };
  }
  throw new GaryxError(
    'unknown_agent',
    `The config here has no agent "${agentId}". Run this with the gateway's own GARYX_HOME.`,
  );
}

async function handOverConfined(thread: Thread, program: TerminalCommand) {
  const { attachConfined } = await import('../../ops/confinement.ts');
  return attachConfined(thread, program, {
    env: process.env,
    gatewayUrl: locateGateway(process.env).url,
  });
}

/** Gives the terminal to another program, until it exits. */
async function handOver({ command, args, cwd }: TerminalCommand, env: NodeJS.ProcessEnv) {
  const child = spawn(command, args, { cwd, env: { ...env, PWD: cwd }, stdio: 'inherit' });
  for (const signal of ['SIGTERM', 'SIGHUP'] as const) process.on(signal, () => child.kill(signal));
  try {
    await once(child, 'exit');
  } catch (error) {
    throw new GaryxError(
      'unavailable',
      `Cannot run ${command} in ${cwd} (${messageOf(error)}). Check that both exist on this machine.`,
    );
  }
  return { code: child.exitCode, signal: child.signalCode };
}
