import type * as z from 'zod';
import { onAbort } from '../../base/abort.ts';
import { MiB } from '../../base/bytes.ts';
import { tryParseJson } from '../../base/json.ts';
import { readAtMost } from '../../base/read.ts';
import { RunFailure, type SessionSpec } from '../../core/agents/provider.ts';
import { describeExit } from '../../process/child.ts';
import type { ActiveTurn } from '../active-turn.ts';
import type { CliFacts } from '../failures.ts';
import { lastWords, launch, type ProviderContext } from '../launch.ts';

const MAX_CONFIG_BYTES = 16 * MiB;

/**
 * Has a CLI print its config for the workspace, as JSON. Some can switch off their own MCP servers
 * only by name, and only they know every file that may name one.
 */
export async function readOwnConfig<Config>(
  context: ProviderContext,
  spec: SessionSpec,
  turn: ActiveTurn,
  { facts, args, schema }: { facts: CliFacts; args: string[]; schema: z.ZodType<Config> },
): Promise<Config> {
  const allArgs = [...spec.agent.args, ...args];
  const child = await launch(context, spec, { args: allArgs, env: {} }, facts.install);
  const stopListening = onAbort(turn.signal, () => void child.stop());
  child.stdin.end();
  try {
    const output = String((await readAtMost(child.stdout, MAX_CONFIG_BYTES)) ?? '');
    const exit = await child.exited;
    turn.signal.throwIfAborted();
    const command = [spec.agent.command, ...allArgs].join(' ');
    const advice = `Check that \`${command}\` works in the workspace.`;
    if (exit.code !== 0) {
      const cause = `${facts.name} ${describeExit(exit)}${lastWords(child)}`;
      throw new RunFailure('crashed', `${cause}\n${advice}`);
    }
    // Launchers print banners on stdout.
    const config = schema.safeParse(tryParseJson(output.slice(output.search(/^\{/m))));
    if (config.success) return config.data;
    // A parser's own message would quote the config, which may hold a key.
    const cause = `${facts.name} printed a config that could not be read.`;
    throw new RunFailure('agent_error', `${cause}\n${advice}`);
  } finally {
    stopListening();
    await child.stop();
  }
}
