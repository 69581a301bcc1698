import { RunFailure, type TypedCommand } from '../core/agents/provider.ts';
import { COMPACT, type OwnCommand } from '../protocol/offers.ts';

export const COMPACT_COMMAND: OwnCommand = { name: COMPACT, description: '', arguments: '' };
export const COMPACTED = { type: 'text', text: 'The conversation has been compacted.' } as const;

/** The listed command that a person means. A phone may have changed its case. */
export function findCommand<Listed extends OwnCommand>(listed: Listed[], typed: TypedCommand) {
  const found = listed.find(({ name }) => name.toLowerCase() === typed.name);
  if (found || typed.name !== COMPACT) return found;
  throw new RunFailure('agent_error', 'This agent cannot compact.\n/newthread starts afresh.');
}
