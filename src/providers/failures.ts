import { isoTime, oneLine } from '../base/text.ts';
import type { AgentConfig } from '../config/schema/agents.ts';
import { type FailureKind, RunFailure } from '../core/agents/provider.ts';

const CAUSE_LENGTH = 600;

/** What a message to the user needs to know about a CLI. */
export interface CliFacts {
  name: string;
  /** The command that installs it, where we know one. */
  install?: string;
  /** One sentence on how to log in. */
  login: string;
}

/** What a CLI reported of a failure, before `failureOf` words it for the user. */
export interface ReportedFailure {
  kind:
    | Exclude<
        FailureKind,
        | 'not_installed'
        | 'sandbox_unavailable'
        | 'crashed'
        | 'timed_out'
        | 'stalled'
        | 'budget_exceeded'
      >
    /** To the user this is `network`, but one that is worth waiting out. */
    | 'overloaded';
  cause: string;
  resetsAt?: number;
}

/** What a model service means by an HTTP status. No status means that it did not answer. */
export function kindOfStatus(status: number | null | undefined): ReportedFailure['kind'] {
  if (status === 401 || status === 403) return 'logged_out';
  if (status === 402 || status === 429) return 'rate_limited';
  if (status === 503 || status === 529) return 'overloaded';
  return !status || status === 408 || status >= 500 ? 'network' : 'agent_error';
}

const SUMMARIES: Record<ReportedFailure['kind'], string> = {
  logged_out: 'is not logged in, or its key was refused',
  rate_limited: 'reached a rate or usage limit',
  overloaded: 'found its model overloaded',
  network: 'got no answer from its model',
  mcp_unavailable: "could not connect to the gateway's tools",
  stale_session: 'could not resume its session',
  agent_error: 'reported an error',
};

/** What went wrong, on one line. */
export function describeFailure(cli: CliFacts, { kind, cause }: ReportedFailure): string {
  // A word that is cut through may be half a secret, which nothing later would know.
  const said = oneLine(cause, CAUSE_LENGTH).replace(/(?<=[\s"=])[^\s"=]*…$/, '…');
  return `${cli.name} ${SUMMARIES[kind]}: ${said}`;
}

/** The cause on one line, and what to do on the next. */
export function failureOf(
  cli: CliFacts,
  { on_limit, fallback_agent }: AgentConfig,
  reported: ReportedFailure,
): RunFailure {
  const { kind, resetsAt } = reported;
  const waitAdvice = on_limit === 'wait' ? adviceWhileWaiting(resetsAt) : adviceToWait(resetsAt);
  const advice: Record<ReportedFailure['kind'], string> = {
    logged_out: cli.login,
    rate_limited: fallback_agent ? adviceWithFallback(fallback_agent, resetsAt) : waitAdvice,
    overloaded: waitAdvice,
    network: "Check your connection and the service's status, then send the message again.",
    mcp_unavailable:
      'Check that no proxy, firewall or setting of the CLI blocks the MCP server `garyx`.',
    stale_session: 'Send the message again to start afresh.',
    agent_error: "Check the agent's model and args in the config, then send the message again.",
  };
  const message = `${describeFailure(cli, reported)}\n${advice[kind]}`;
  return kind === 'overloaded'
    ? new RunFailure('network', message, { isOverload: true })
    : new RunFailure(kind, message, { resetsAt });
}

function adviceToWait(resetsAt: number | undefined): string {
  const when = resetsAt ? `after ${isoTime(resetsAt)}` : 'later';
  return `Try again ${when}, or set the agent's on_limit to "wait".`;
}

/** The follow-up may be refused or cancelled, so this does not promise one. */
function adviceWhileWaiting(resetsAt: number | undefined): string {
  return `${resetOf(resetsAt)}There is no need to send the message again while a follow-up is pending.`;
}

function adviceWithFallback(fallback: string, resetsAt: number | undefined): string {
  return `${resetOf(resetsAt)}The work passes to ${fallback}, if that agent is able to take it.`;
}

function resetOf(resetsAt: number | undefined): string {
  return resetsAt ? `The limit resets at ${isoTime(resetsAt)}. ` : '';
}
