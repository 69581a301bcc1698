import { mkdir } from 'node:fs/promises';
import type { AgentSession, Provider, SessionSpec } from '../../core/agents/provider.ts';
import type { ActiveTurn } from '../active-turn.ts';
import { CliSession } from '../cli-session.ts';
import type { CliFacts } from '../failures.ts';
import type { Launch, ProviderContext } from '../launch.ts';
import { readToken } from '../resume-token.ts';
import { shellHook } from '../shell-env.ts';
import { AcpConversation } from './conversation.ts';
import { type Dialect, plainAcp } from './dialect.ts';

interface AcpAgent {
  facts: CliFacts;
  dialect: Dialect;
  /** What to add to the agent's own arguments and environment. */
  prepare?(spec: SessionSpec, turn: ActiveTurn): Promise<Launch>;
}

/** Drives any agent that speaks the Agent Client Protocol. */
export function acpProvider(context: ProviderContext): Provider {
  return {
    needsHistory: hasFinishedNoTurn,
    open(spec) {
      const login = `Log in with \`${spec.agent.command}\` in a terminal.`;
      const facts = { name: `The agent ${spec.agentId}`, login };
      return openAcpSession(context, spec, { facts, dialect: plainAcp });
    },
  };
}

/** An agent may forget a prompt that was cancelled or failed, and with it the history that it held. */
export function hasFinishedNoTurn(token: string | null): boolean {
  return token === null || readToken(token).instructions === undefined;
}

export function openAcpSession(
  context: ProviderContext,
  spec: SessionSpec,
  agent: AcpAgent,
): AgentSession {
  return new CliSession(context, spec, {
    facts: agent.facts,
    converse: (spec, send) => new AcpConversation(spec, send, agent.dialect, context.version),
    async prepare(spec, turn) {
      await mkdir(spec.attachmentsDir, { recursive: true, mode: 0o700 });
      const { args = [], env } = (await agent.prepare?.(spec, turn)) ?? {};
      // Any shell but bash would miss the hook, so the run's variables are left out, not left to go stale.
      const hook = await shellHook(spec, 'BASH_ENV');
      return { args: [...spec.agent.args, ...args], env: { ...env, ...hook } };
    },
  });
}
