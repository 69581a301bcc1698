import { isoTime, oneLine } from '../base/text.ts';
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
  kind: Exclude<
    FailureKind,
    'not_installed' | 'crashed' | 'timed_out' | 'stalled' | 'budget_exceeded'
  >;
  cause: string;
  resetsAt?: number;
}

/** What a model service means by an HTTP status. No status means that it did not answer. */
export function kindOfStatus(status: number | null | undefined): ReportedFailure['kind'] {
  if (status === 401 || status === 403) return 'logged_out';
  if (status === 402 || status === 429) return 'rate_limited';
  return !status || status === 408 || status >= 500 ? 'network' : 'agent_error';
}

/** The cause on one line, and what to do on the next. */
export function failureOf(cli: CliFacts, { kind, cause, resetsAt }: ReportedFailure): RunFailure {
  const wording: Record<ReportedFailure['kind'], [summary: string, advice: string]> = {
    logged_out: ['is not logged in, or its key was refused', cli.login],
    rate_limited: [
      'reached a rate or usage limit',
      resetsAt
        ? `Try again after ${isoTime(resetsAt)}, or set the agent's on_limit to "wait".`
        : "Try again later, or check your plan's usage.",
    ],
    network: [
      'got no answer from its model',
      "Check your connection and the service's status, then send the message again.",
    ],
    mcp_unavailable: [
      "could not connect to the gateway's tools",
      'Check that no proxy, firewall or setting of the CLI blocks the MCP server `garyx`.',
    ],
    stale_session: ['could not resume its session', 'Send the message again to start afresh.'],
    agent_error: [
      'reported an error',
      "Check the agent's model and args in the config, then send the message again.",
    ],
  };
  const [summary, advice] = wording[kind];
  const message = `${cli.name} ${summary}: ${oneLine(cause, CAUSE_LENGTH)}\n${advice}`;
  return new RunFailure(kind, message, resetsAt);
}
