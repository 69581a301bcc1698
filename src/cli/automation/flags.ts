// The flags that `automation create` and `automation update` share.

import { type Command, InvalidArgumentError } from 'commander';
import { isObject, tryParseJson } from '../../base/json.ts';
import type { GaryxClient, Schedule, UpdateAutomation } from '../../client/index.ts';
import { Weekday } from '../../protocol/automations.ts';
import { GaryxError } from '../../protocol/errors.ts';
import type { Watch } from '../../protocol/followups.ts';
import { resolveThreadId } from '../shared/ids.ts';
import { AGENT_FLAGS } from '../shared/new-thread.ts';
import { folderForGateway } from '../shared/options.ts';
import { JSON_OPTION, type JsonFlag } from '../shared/output.ts';

type Weekdays = (typeof Weekday.options)[number][];

export interface AutomationFlags extends JsonFlag {
  label?: string;
  prompt?: string;
  everyHours?: number;
  dailyTime?: string;
  weekday?: Weekdays;
  cron?: string;
  onceAt?: string;
  webhook?: boolean;
  when?: Record<string, string[]>;
  newSecret?: boolean;
  watch?: Pick<Watch, 'server' | 'tool'>;
  arguments?: Watch['arguments'];
  everySeconds?: number;
  timezone?: string;
  threadId?: string;
  agentId?: string;
  workspaceDir?: string;
  worktree?: boolean;
  account?: string;
  chat?: string;
}

export const SCHEDULE_FLAGS =
  '--every-hours, --daily-time, --cron, --once-at, --webhook or --watch';
const DEFAULT_POLL_SECONDS = 60;

const DAY_NAMES = ['sunday', 'monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday'];

export function withAutomationOptions(command: Command): Command {
  return command
    .option('--label <text>', 'a short name')
    .option('--prompt <text>', 'what the agent is told each time')
    .option('--every-hours <hours>', 'run at this interval, which may be a fraction', parseNumber)
    .option('--daily-time <HH:MM>', 'run each day at this time')
    .option(
      '--weekday <day>',
      'with --daily-time, only on these days: sat,sun or mon-fri',
      addWeekdays,
    )
    .option('--cron <expression>', 'run on a cron schedule, such as "*/30 9-17 * * mon-fri"')
    .option('--once-at <time>', 'run once, at a time such as 2027-03-01T09:30')
    .option('--webhook', 'run on each delivery to an address with a secret of its own')
    .option(
      '--when <field=glob>',
      'with --webhook, only if the payload matches; repeatable',
      addCondition,
    )
    .option('--watch <server.tool>', "run when this read-only MCP tool's result changes", parseTool)
    .option('--arguments <json>', "with --watch, the tool's arguments", parseArguments)
    .option(
      '--every-seconds <seconds>',
      `with --watch, the pause between calls (default: ${DEFAULT_POLL_SECONDS})`,
      parseNumber,
    )
    .option('--timezone <zone>', "an IANA name such as Europe/Paris, in place of the gateway's")
    .option(
      '--thread, --thread-id <thread>',
      'run in this thread, and not in a fresh one each time',
    )
    .option(AGENT_FLAGS, "the fresh threads' agent")
    .option('--workspace-dir <path>', 'the folder that the fresh threads work in')
    .option('--worktree', 'give each fresh thread a git worktree of that folder')
    .option('--no-worktree', 'work in the folder itself')
    .option('--account <account>', 'send its replies through this chat account')
    .option('--chat <id>', 'to this chat')
    .option(...JSON_OPTION)
    .addHelpText(
      'after',
      "\n'' takes back an earlier --thread, --agent, --workspace-dir or --chat.",
    );
}

export async function bodyOf(
  client: GaryxClient,
  flags: AutomationFlags,
): Promise<UpdateAutomation> {
  const { label, prompt, timezone, threadId, agentId, workspaceDir, account, chat } = flags;
  const body: UpdateAutomation = { label, prompt, timezone, schedule: scheduleOf(flags) };
  if (flags.newSecret) body.new_secret = true;
  if (threadId !== undefined) {
    body.thread_id = threadId ? await resolveThreadId(client, threadId) : null;
  }
  if (agentId !== undefined) body.agent_id = agentId || null;
  if (flags.worktree !== undefined) body.worktree = flags.worktree;
  if (chat === '') body.reply_to = null;
  else if (account || chat) body.reply_to = { account, chat };
  if (workspaceDir !== undefined) {
    body.workspace_dir = workspaceDir ? folderForGateway(workspaceDir) : null;
  }
  return body;
}

function scheduleOf(flags: AutomationFlags): Schedule | undefined {
  const { everyHours, dailyTime, weekday, cron, onceAt, webhook, when, watch } = flags;
  if (weekday && dailyTime === undefined) throw invalid('--weekday goes with --daily-time.');
  if (when && !webhook) throw invalid('--when goes with --webhook.');
  if ((flags.arguments || flags.everySeconds) && !watch) {
    throw invalid('--arguments and --every-seconds go with --watch.');
  }

  const given: Schedule[] = [];
  if (everyHours !== undefined) given.push({ kind: 'interval', every_hours: everyHours });
  if (dailyTime !== undefined) given.push({ kind: 'daily', time: dailyTime, weekdays: weekday });
  if (cron !== undefined) given.push({ kind: 'cron', expression: cron });
  if (onceAt !== undefined) given.push({ kind: 'once', at: onceAt });
  if (webhook) given.push({ kind: 'webhook', when });
  if (watch) {
    const every_seconds = flags.everySeconds ?? DEFAULT_POLL_SECONDS;
    given.push({ kind: 'watch', ...watch, arguments: flags.arguments ?? {}, every_seconds });
  }
  if (given.length > 1) throw invalid(`Give just one of ${SCHEDULE_FLAGS}.`);
  return given[0];
}

function parseNumber(value: string): number {
  if (Number(value) > 0 && Number.isFinite(Number(value))) return Number(value);
  throw new InvalidArgumentError('Give a number above 0, such as 6 or 0.5.');
}

/** A range may pass the end of the week, as fri-mon does. */
function addWeekdays(value: string, earlier: Weekdays = []): Weekdays {
  const days = value.split(',').flatMap((range) => {
    const [first = 0, last = first] = range.split(/[-–](.*)/s, 2).map(dayIndex);
    const fortnight = [...Weekday.options, ...Weekday.options];
    return fortnight.slice(first, (last < first ? last + 7 : last) + 1);
  });
  return [...new Set([...earlier, ...days])];
}

function dayIndex(written: string): number {
  const start = written.trim().toLowerCase();
  const index = DAY_NAMES.findIndex((name) => start.length >= 3 && name.startsWith(start));
  if (index >= 0) return index;
  throw new InvalidArgumentError(`Give one of ${Weekday.options.join(', ')}, or a range: mon-fri.`);
}

/** A field that is named twice may match either. */
function addCondition(value: string, earlier: AutomationFlags['when'] = {}) {
  const [, field, glob = ''] = /^([^=]+)=(.*)$/s.exec(value) ?? [];
  if (!field) throw new InvalidArgumentError('Give a field and a value, such as action=opened.');
  const others = Object.hasOwn(earlier, field) ? (earlier[field] ?? []) : [];
  return { ...earlier, [field]: [...others, glob] };
}

function parseTool(value: string): AutomationFlags['watch'] {
  const [, server, tool] = /^([^.]+)\.(.+)$/.exec(value) ?? [];
  if (server && tool) return { server, tool };
  throw new InvalidArgumentError('Give a server and its tool, such as github.list_issues.');
}

function parseArguments(value: string): Watch['arguments'] {
  const parsed = tryParseJson(value);
  if (isObject(parsed)) return parsed;
  throw new InvalidArgumentError(`Give a JSON object, such as '{"state": "open"}'.`);
}

function invalid(message: string): GaryxError {
  return new GaryxError('invalid_request', message);
}
