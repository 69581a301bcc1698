import type { Followup, GatewayStatus, Run, ThreadEvent } from '../client/index.ts';
import { formatDuration, oneLine } from '../protocol/text.ts';
import { runnable } from './invocation.ts';
import { localTime } from './output.ts';

/**
 * An event in words, or undefined for one that is only bookkeeping. `detail` is the most
 * characters to show of a tool's arguments or result.
 */
export function describeEvent(event: ThreadEvent, detail: number): string | undefined {
  switch (event.type) {
    case 'run_queued': {
      const speaker = event.origin === 'message' ? (event.sender ?? 'user') : event.origin;
      const files = event.attachments.map(({ name }) => `\n[attached: ${name}]`);
      return `${speaker}: ${event.prompt.trimEnd()}${files.join('')}`;
    }
    case 'text':
      return `agent: ${event.text.trimEnd()}`;
    case 'tool_started': {
      const tool = event.server ? `${event.server}.${event.tool}` : event.tool;
      return `→ ${tool} ${oneLine(JSON.stringify(event.arguments ?? {}), detail)}`;
    }
    case 'tool_ended': {
      const result = event.result && `: ${oneLine(event.result, detail)}`;
      return `← ${event.outcome} in ${formatElapsed(event.duration_ms)}${result}`;
    }
    case 'followup_scheduled':
      return `Follow-up ${event.schedule_id} is due at ${localTime(event.scheduled_for)}: ${purposeOf(event, detail)}`;
    case 'followup_cancelled':
      return `Follow-up ${event.schedule_id} was ${event.cause}.`;
    case 'notice':
      return `Notice: ${runnable(event.message)}`;
    case 'run_ended':
      return describeFailure(event);
    default:
      return undefined;
  }
}

/** Why a run did not complete, or undefined if it did. */
function describeFailure({ status, error }: Pick<Run, 'status' | 'error'>): string | undefined {
  if (status === 'completed') return undefined;
  const what = status === 'failed' ? 'Failed' : 'Interrupted';
  return error ? `${what}: ${runnable(error.message)}` : `${what}.`;
}

export function purposeOf(followup: Pick<Followup, 'reason' | 'prompt'>, maxLength: number) {
  return oneLine(followup.reason || followup.prompt, maxLength);
}

export function describeDefaultAgent({ default_agent, providers }: GatewayStatus): string {
  const installed = providers.filter((agent) => agent.installed);
  if (!installed.some((agent) => agent.agent_id === default_agent)) {
    return `${default_agent} (not installed: install it, or change default_agent in the config)`;
  }
  return default_agent === 'probe' && installed.every((agent) => agent.provider_type === 'command')
    ? 'probe (no model: to talk to one, install Claude Code, Codex or Gemini CLI, and log in)'
    : default_agent;
}

function formatElapsed(milliseconds: number): string {
  return milliseconds < 1000 ? `${Math.round(milliseconds)} ms` : formatDuration(milliseconds);
}
