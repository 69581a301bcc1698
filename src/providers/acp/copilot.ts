import * as z from 'zod';
import type { Provider, SessionSpec } from '../../core/agents/provider.ts';
import { COMPACT } from '../../protocol/offers.ts';
import type { ActiveTurn } from '../active-turn.ts';
import { kindOfStatus } from '../failures.ts';
import { type Launch, modelArgs, type ProviderContext } from '../launch.ts';
import { type Dialect, plainAcp, withCacheApart } from './dialect.ts';
import { readOwnConfig } from './own-config.ts';
import { hasFinishedNoTurn, openAcpSession } from './provider.ts';

const facts = {
  name: 'Copilot CLI',
  install: 'npm install -g @github/copilot',
  login: 'Run `copilot login`, or check the key of its model provider.',
};

/**
 * Switching off one of the user's servers would switch off ours of the same name, and allowing a
 * server called `shell` would allow its shell.
 */
const aliasOf = (server: string) => `${server.replace(/[^\w-]/g, '_')}_gw`;

const dialect: Dialect = {
  ...plainAcp,
  takesModelAsArgument: true,
  chatter: /^Info: (\/|Request failed|Operation cancelled)/,
  usageOf: withCacheApart,
  aliasOf,
  // Only this hint tells a skill from its own commands, which include /allow-all.
  offerAs: ({ name, input }) =>
    name === COMPACT || input?.hint === 'instructions for the skill' ? name : undefined,

  // A title is the tool's name only when it is not made from the model's arguments.
  nameOf: ({ title, rawInput = {} }) =>
    title && /^[\w-]+$/.test(title) && !JSON.stringify(rawInput).includes(title) ? title : null,
  identify: ({ name, kind }, turn) =>
    turn.splitToolName(name ?? kind ?? 'other', (server) => `${aliasOf(server)}-`),

  failureIn(reply) {
    const [, cause] = /^Error: (.+)/s.exec(reply) ?? [];
    if (cause === undefined) return undefined;
    const [, status] = /(?:^|HTTP |error: )([45]\d\d)\b/i.exec(cause) ?? [];
    return { kind: status ? kindOfStatus(Number(status)) : 'agent_error', cause };
  },
};

const Config = z.object({ mcpServers: z.record(z.string(), z.unknown()) });

export function copilotProvider(context: ProviderContext): Provider {
  async function prepare(spec: SessionSpec, turn: ActiveTurn): Promise<Launch> {
    const query = { facts, args: ['mcp', 'list', '--json'], schema: Config };
    const own = await readOwnConfig(context, spec, turn, query);
    const args = [
      '--acp',
      '--no-ask-user',
      '--disable-builtin-mcps',
      ...Object.keys(own.mcpServers).map((name) => `--disable-mcp-server=${name}`),
      // Its requests for permission do not say whose tool they are for.
      ...[...turn.servers.keys()].map((name) => `--allow-tool=${aliasOf(name)}`),
      ...modelArgs(spec.agent),
    ];
    if (spec.agent.permission_mode === 'read_only') {
      // A denial outranks the user's own allow rules.
      args.push('--deny-tool=shell', '--deny-tool=write');
    }
    return { args, env: turn.env };
  }

  return {
    needsHistory: hasFinishedNoTurn,
    open: (spec) => openAcpSession(context, spec, { facts, dialect, prepare }),
  };
}
