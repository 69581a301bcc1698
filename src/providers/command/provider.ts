import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { onAbort } from '../../base/abort.ts';
import { formatBytes, MiB } from '../../base/bytes.ts';
import { mapValues } from '../../base/json.ts';
import {
  type AgentSession,
  type Provider,
  RunFailure,
  type SessionSpec,
  type Turn,
} from '../../core/agents/provider.ts';
import { type Child, describeExit } from '../../process/child.ts';
import { lastWords, launch, type ProviderContext } from '../launch.ts';

const MAX_REPLY_BYTES = 4 * MiB;

/** Runs any program once per run: the prompt on stdin, the reply on stdout. */
export function commandProvider(context: ProviderContext): Provider {
  return { needsHistory: () => false, open: (spec) => new CommandSession(context, spec) };
}

class CommandSession implements AgentSession {
  readonly reusable = false;
  #child: Child | undefined;

  constructor(
    private readonly context: ProviderContext,
    private readonly spec: SessionSpec,
  ) {}

  async runTurn(turn: Turn): Promise<void> {
    const configPath = join(this.spec.scratchDir, 'mcp.json');
    await writeFile(configPath, mcpConfigOf(turn), { mode: 0o600 });
    try {
      this.#child = await launch(this.context, this.spec, {
        args: this.spec.agent.args.map((arg) => arg.replaceAll('{mcp_config}', () => configPath)),
        env: {
          ...turn.env,
          GARYX_MCP_CONFIG: configPath,
          GARYX_ATTACHMENTS: JSON.stringify(turn.input.attachments),
        },
      });
      await this.#converse(this.#child, turn);
    } finally {
      await rm(configPath, { force: true });
    }
  }

  async close(reason: string): Promise<void> {
    await this.#child?.stopBecause(reason);
  }

  async #converse(child: Child, turn: Turn): Promise<void> {
    let reply = '';
    let bytes = 0;
    child.stdout.setEncoding('utf8').on('data', (text: string) => {
      if (bytes > MAX_REPLY_BYTES) return;
      bytes += Buffer.byteLength(text);
      if (bytes > MAX_REPLY_BYTES) return void child.stop();
      reply += text;
      turn.emit({ type: 'text_delta', text });
    });
    child.stdin.end(turn.input.text);

    const stopListening = onAbort(turn.signal, () => void child.stopBecause('the run was stopped'));
    const stopWatching = child.watch(this.spec.threadId);
    const exit = await child.exited;
    stopWatching();
    stopListening();

    if (reply) turn.emit({ type: 'text', text: reply.trimEnd() });
    const program = `\`${this.spec.agent.command}\``;
    if (bytes > MAX_REPLY_BYTES) {
      throw new RunFailure(
        'agent_error',
        `${program} wrote more than the limit of ${formatBytes(MAX_REPLY_BYTES)} to stdout.\nHave it write large output to a file.`,
      );
    }
    if (exit.code !== 0) {
      const kind = exit.signal ? 'crashed' : 'agent_error';
      throw new RunFailure(kind, `${program} ${describeExit(exit)}${lastWords(child)}`);
    }
  }
}

function mcpConfigOf(turn: Turn): string {
  const mcpServers = mapValues(turn.mcpServers, ({ via: _, ...entry }) => entry);
  return JSON.stringify({ mcpServers }, null, 2);
}
