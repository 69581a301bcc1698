import { randomUUID } from 'node:crypto';
import type { Provider, SessionSpec } from '../../../core/agents/provider.ts';
import { COMPACT } from '../../../protocol/offers.ts';
import type { ActiveTurn } from '../../active-turn.ts';
import type { Launch, ProviderContext } from '../../launch.ts';
import { type Dialect, plainAcp } from '../dialect.ts';
import { readOwnConfig } from '../own-config.ts';
import { hasFinishedNoTurn, openAcpSession } from '../provider.ts';
import { Config, configOver } from './config.ts';

const facts = {
  name: 'OpenCode',
  install: 'npm install -g opencode-ai',
  login: 'Run `opencode auth login`.',
};

const dialect: Dialect = {
  ...plainAcp,
  connectsOnOpening: true,
  // It gives no other reason for a session that it does not have.
  unknownSession: /OpenCode service failure/,
  // Each of its commands is only a prompt, so all are safe to offer.
  offerAs: ({ name }) => name,
  unlisted: [{ name: COMPACT, description: '' }],
  nameOf: ({ title }) => title,
  lacksArguments: ({ status }) => status === 'pending',
  usageOf: (tokens) => ({
    ...plainAcp.usageOf(tokens),
    output_tokens: tokens.outputTokens + tokens.thoughtTokens,
  }),
};

export function opencodeProvider(context: ProviderContext): Provider {
  async function prepare(spec: SessionSpec, turn: ActiveTurn): Promise<Launch> {
    const query = { facts, args: ['debug', 'config'], schema: Config };
    const own = await readOwnConfig(context, spec, turn, query);
    const env = {
      OPENCODE_CONFIG_CONTENT: JSON.stringify(configOver(own, spec)),
      // It also serves its API on a local port, by default to anyone.
      OPENCODE_SERVER_PASSWORD: spec.env.OPENCODE_SERVER_PASSWORD || randomUUID(),
    };
    return { args: ['acp'], env };
  }

  return {
    needsHistory: hasFinishedNoTurn,
    open: (spec) => openAcpSession(context, spec, { facts, dialect, prepare }),
  };
}
