import { formatBytes } from '../../base/bytes.ts';
import { formatJson } from '../../base/raw-json.ts';
import { formatDuration, oneLine, revealHidden } from '../../base/text.ts';
import type {
  Approval,
  Followup,
  GatewayStatus,
  Run,
  TeamNode,
  ThreadEvent,
} from '../../client/index.ts';
import { shortId } from '../../protocol/ids.ts';
import { speakerOf } from '../../protocol/origins.ts';
import { countFiles, summaryLine } from '../../protocol/words/changes.ts';
import { answeredCount, showQuestion } from '../../protocol/words/questions.ts';
import { hostQuestion, qualifiedName } from '../../protocol/words/tool-names.ts';
import { runnable } from './invocation.ts';
import { localTime } from './output.ts';

const QUOTE_LENGTH = 200;

/**
 * An event in words, or undefined for one that is only bookkeeping. `detail` is the most
 * characters to show of a tool's arguments or result.
 */
export function describeEvent(event: ThreadEvent, detail: number): string | undefined {
  switch (event.type) {
    case 'run_queued': {
      const speaker = speakerOf(event);
      const files = event.attachments.map(({ name }) => `\n[attached: ${name}]`);
      const quotes = (event.context?.quotes ?? []).map(
        ({ author, text }) => `> ${author ? `${author}: ` : ''}${oneLine(text, QUOTE_LENGTH)}\n`,
      );
      return `${quotes.join('')}${speaker}: ${event.prompt.trimEnd()}${files.join('')}`;
    }
    case 'text':
      return `agent: ${event.text.trimEnd()}`;
    case 'file': {
      const command = `\`garyx thread download ${shortId(event.thread_id)} ${shortId(event.file_id)}\``;
      return `File: ${event.name} (${formatBytes(event.bytes)}). ${runnable(command)} saves it.`;
    }
    case 'tool_started': {
      const host = hostQuestion(event);
      if (host) return `→ ${host.action}`;
      return `→ ${qualifiedName(event)} ${oneLine(formatJson(event.arguments ?? {}), detail)}`;
    }
    case 'approval_resolved':
      return `Approval ${shortId(event.approval_id)}: ${describeStatus(event)}.`;
    case 'allowance_revoked':
      return `${qualifiedName(event)} needs approval again.`;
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
      return (
        [describeFailure(event), describeChanges(event)].filter(Boolean).join('\n') || undefined
      );
    case 'run_undone':
    case 'run_redone': {
      const done = event.type === 'run_undone' ? 'undone' : 'put back';
      const by = event.by.sender ? ` by ${event.by.sender}` : '';
      return `Run ${shortId(event.run_id ?? '')} was ${done}${by}, in ${countFiles(event.file_count)}.`;
    }
    default:
      return undefined;
  }
}

function describeChanges({ run_id, changes }: Pick<ThreadEvent, 'run_id'> & Pick<Run, 'changes'>) {
  const command = runnable(`\`garyx run diff ${shortId(run_id ?? '')}\``);
  return changes && `${summaryLine(changes)} See ${command}.`;
}

/** Why a run did not complete, or undefined if it did. */
function describeFailure({ status, error }: Pick<Run, 'status' | 'error'>): string | undefined {
  if (status === 'completed') return undefined;
  const what = status === 'failed' ? 'Failed' : 'Interrupted';
  return error ? `${what}: ${runnable(error.message)}` : `${what}.`;
}

type Asker = Pick<Approval, 'agent_id' | 'channel' | 'sender'>;
type Question = Asker & Pick<Approval, 'server' | 'tool' | 'arguments' | 'questions' | 'answers'>;

/** Who asks for what. The arguments are whole, with what a terminal would hide spelled out. */
export function describeQuestion(question: Question): string {
  const { agent_id, channel, sender, questions } = question;
  if (questions) {
    return showQuestion(question, Math.min(answeredCount(question), questions.length - 1));
  }
  const asker = `${agent_id}, working for ${sender ? `${sender} on ` : ''}${channel}`;
  const host = hostQuestion(question);
  if (host) return revealHidden(`${asker}, asks to ${host.action}\n${host.stakes}`);
  const call = `${qualifiedName(question)} ${formatJson(question.arguments, 2)}`;
  return revealHidden(`${asker}, asks to call ${call}`);
}

type Verdict = Pick<Approval, 'status' | 'answered_by' | 'reason' | 'answers'>;

export function describeStatus({ status, answered_by, reason, answers }: Verdict): string {
  const by = answered_by?.sender ? ` by ${answered_by.sender}` : '';
  const given = answers && Object.values(answers).map((values) => values.join(', ') || 'skipped');
  const remark = given?.join('; ') ?? reason;
  const word = given ? 'answered' : status.replace('_for_thread', ' for the thread');
  return `${word}${by}${remark ? ` (${oneLine(remark, QUOTE_LENGTH)})` : ''}`;
}

export function purposeOf(followup: Pick<Followup, 'reason' | 'prompt' | 'watch'>, length: number) {
  const { reason, prompt, watch } = followup;
  const purpose = oneLine(reason || prompt, length);
  if (!watch) return purpose;
  const pace = formatDuration(watch.every_seconds * 1000);
  return `${purpose} (watching ${qualifiedName(watch)} every ${pace})`;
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

export function describeNode(node: TeamNode): string {
  const state = node.draining ? `${node.state}, draining` : node.state;
  const load = `${node.running} of ${node.max_concurrent_runs} running`;
  return `${node.node_id} (${state}): ${load}, with ${node.agents.join(', ')}`;
}

function formatElapsed(milliseconds: number): string {
  return milliseconds < 1000 ? `${Math.round(milliseconds)} ms` : formatDuration(milliseconds);
}
