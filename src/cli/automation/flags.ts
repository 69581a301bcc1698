// The flags that `automation create` and `automation update` share.
import { resolve } from 'node:path';
import { type Command, InvalidArgumentError } from 'commander';
import type { GaryxClient, Schedule, UpdateAutomation } from '../../client/index.ts';
import { expandTilde } from '../../config/home.ts';
import { Weekday } from '../../protocol/automations.ts';
import { GaryxError } from '../../protocol/errors.ts';
import { resolveThreadId } from '../shared/context.ts';
import { AGENT_FLAGS } from '../shared/new-thread.ts';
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
  timezone?: string;
  threadId?: string;
  agentId?: string;
  workspaceDir?: string;
  account?: string;
  chat?: string;
}

export const SCHEDULE_FLAGS = '--every-hours, --daily-time, --cron or --once-at';

const DAY_NAMES = ['sunday', 'monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday'];

export function withAutomationOptions(command: Command): Command {
  return command
    .option('--label <text>', 'a short name')
    .option('--prompt <text>', 'what the agent is told each time')
    .option('--every-hours <hours>', 'run at this interval, which may be a fraction', parseHours)
    .option('--daily-time <HH:MM>', 'run each day at this time')
    .option('--weekday <day>', 'with --daily-time, only on this day; repeatable', addWeekdays)
    .option('--cron <expression>', 'run on a cron schedule, such as "*/30 9-17 * * mon-fri"')
    .option('--once-at <time>', 'run once, at a time such as 2027-03-01T09:30')
    .option('--timezone <zone>', "an IANA name such as Europe/Paris, in place of the gateway's")
    .option(
      '--thread, --thread-id <thread>',
      'run in this thread, and not in a fresh one each time',
    )
    .option(AGENT_FLAGS, "the fresh threads' agent")
    .option('--workspace-dir <path>', 'the folder that the fresh threads work in')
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
  if (threadId !== undefined)
    body.thread_id = threadId ? await resolveThreadId(client, threadId) : null;
  if (agentId !== undefined) body.agent_id = agentId || null;
  if (chat === '') body.reply_to = null;
  else if (account || chat) body.reply_to = { account, chat };
  // The gateway's working folder is not the user's.
  if (workspaceDir !== undefined) {
    body.workspace_dir = workspaceDir ? resolve(expandTilde(workspaceDir, process.env)) : null;
  }
  return body;
}

function scheduleOf(flags: AutomationFlags): Schedule | undefined {
  const { everyHours, dailyTime, weekday, cron, onceAt } = flags;
  if (weekday && dailyTime === undefined) throw invalid('--weekday goes with --daily-time.');

  const given: Schedule[] = [];
  if (everyHours !== undefined) given.push({ kind: 'interval', every_hours: everyHours });
  if (dailyTime !== undefined) given.push({ kind: 'daily', time: dailyTime, weekdays: weekday });
  if (cron !== undefined) given.push({ kind: 'cron', expression: cron });
  if (onceAt !== undefined) given.push({ kind: 'once', at: onceAt });
  if (given.length > 1) throw invalid(`Give just one of ${SCHEDULE_FLAGS}.`);
  return given[0];
}

function parseHours(value: string): number {
  if (Number(value) > 0 && Number.isFinite(Number(value))) return Number(value);
  throw new InvalidArgumentError('Give a number above 0, such as 6 or 0.5.');
}

function addWeekdays(value: string, earlier: Weekdays = []): Weekdays {
  const days = value.split(',').map((written) => {
    const start = written.trim().toLowerCase();
    const index = DAY_NAMES.findIndex((name) => start.length >= 3 && name.startsWith(start));
    const day = Weekday.options[index];
    if (!day) throw new InvalidArgumentError(`Give one of ${Weekday.options.join(', ')}.`);
    return day;
  });
  return [...new Set([...earlier, ...days])];
}

function invalid(message: string): GaryxError {
  return new GaryxError('invalid_request', message);
}
