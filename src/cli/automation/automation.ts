import type { Command } from 'commander';
import { HOUR_MS } from '../../base/clock.ts';
import { formatDuration, oneLine } from '../../base/text.ts';
import type { Activity, Automation, GaryxClient, Schedule } from '../../client/index.ts';
import { GaryxError } from '../../protocol/errors.ts';
import { MAX_PAGE_SIZE } from '../../protocol/limits.ts';
import { listAll } from '../../protocol/pages.ts';
import { causeOf } from '../../protocol/words/outcomes.ts';
import { describeTrigger, isTrigger } from '../../protocol/words/schedules.ts';
import { connect } from '../shared/connect.ts';
import { resolveId } from '../shared/ids.ts';
import { requirePerson } from '../shared/in-a-run.ts';
import { wholeNumber } from '../shared/options.ts';
import {
  JSON_OPTION,
  type JsonFlag,
  localTime,
  printData,
  printList,
  table,
} from '../shared/output.ts';
import { type AutomationFlags, bodyOf, SCHEDULE_FLAGS, withAutomationOptions } from './flags.ts';
import { describeOutcome, outcomeRows } from './outcome.ts';

const READING = ['list', 'get', 'activity'];
const LABEL_LENGTH = 60;
const REASON_LENGTH = 120;

export function addAutomationCommands(program: Command): void {
  const automation = program
    .command('automation')
    .description('run prompts on a schedule or a trigger');
  automation.hook('preAction', (_group, command) => {
    if (!READING.includes(command.name())) requirePerson('Managing automations');
  });
  const onOne = (name: string, description: string) =>
    automation
      .command(name)
      .description(description)
      .argument('<id>', 'its id, or the start of it');

  withAutomationOptions(automation.command('create'))
    .description('create an automation, and show its next three times')
    .action(create);

  automation
    .command('list')
    .description('list the automations')
    .option(...JSON_OPTION)
    .action(list);

  onOne('get', 'show an automation')
    .option(...JSON_OPTION)
    .action(showing((client, id) => client.automations.get(id)));

  withAutomationOptions(onOne('update', 'change what the flags name, and keep the rest'))
    .option('--new-secret', "replace its webhook's secret, and show the new one")
    .action(
      showing(async (client, id, flags) =>
        client.automations.update(id, await bodyOf(client, flags)),
      ),
    );

  onOne('pause', 'stop it from running until it is resumed')
    .option(...JSON_OPTION)
    .action(showing((client, id) => client.automations.update(id, { paused: true })));

  onOne('resume', 'let it run again, from its next time')
    .option(...JSON_OPTION)
    .action(showing((client, id) => client.automations.update(id, { paused: false })));

  onOne('run', 'queue a run now, and leave the schedule as it is')
    .option(...JSON_OPTION)
    .action(run);

  onOne('activity', 'show what happened each time it was due, newest first')
    .option('--limit <count>', 'how many times', wholeNumber(MAX_PAGE_SIZE), 20)
    .option(...JSON_OPTION)
    .action(showActivity);

  onOne('delete', 'delete an automation; its threads stay')
    .option(...JSON_OPTION)
    .action(async (given: string, flags: JsonFlag) => {
      const client = connect();
      const deleted = await client.automations.delete(await resolveAutomationId(client, given));
      printData(flags, deleted, ({ automation_id }) => `Deleted ${automation_id}`);
    });
}

async function create(flags: AutomationFlags): Promise<void> {
  const client = connect();
  const { label, prompt, schedule, ...rest } = await bodyOf(client, flags);
  if (!prompt || !schedule) {
    throw new GaryxError('invalid_request', `Give a --prompt, and one of ${SCHEDULE_FLAGS}.`);
  }
  const body = { ...rest, label: label ?? oneLine(prompt, LABEL_LENGTH), prompt, schedule };
  printData(flags, await client.automations.create(body), describe);
}

async function list(flags: JsonFlag): Promise<void> {
  const automations = await allAutomations(connect());
  printList(flags, { automations }, 'No automations.', [
    ['AUTOMATION', 'LABEL', 'SCHEDULE', 'NEXT', 'LAST', 'REASON'],
    ...automations.map((one) => [
      one.automation_id,
      oneLine(one.label, LABEL_LENGTH),
      describeSchedule(one.schedule),
      nextTimes(one)[0] ?? '',
      describeOutcome(one),
      one.last_outcome?.error ? causeOf(one.last_outcome.error, REASON_LENGTH) : '',
    ]),
  ]);
}

async function run(given: string, flags: JsonFlag): Promise<void> {
  const client = connect();
  const entry = await client.automations.run(await resolveAutomationId(client, given));
  printData(flags, entry, ({ run_id, thread_id }) => `Queued ${run_id} in ${thread_id}`);
}

async function showActivity(given: string, flags: JsonFlag & { limit: number }): Promise<void> {
  const client = connect();
  const id = await resolveAutomationId(client, given);
  const activity = await listAll(
    (query) => client.automations.activity(id, query),
    (page) => page.activity,
    flags.limit,
  );
  printList(flags, { activity }, 'It has not been due yet.', [
    ['AT', 'OUTCOME', 'THREAD', 'NOTE'],
    ...activity.map((entry) => [
      localTime(entry.at),
      entry.run_status ?? entry.outcome,
      entry.thread_id ?? '',
      remarkOn(entry),
    ]),
  ]);
}

/** An action that does something to one automation, and then shows it. */
function showing(
  act: (client: GaryxClient, id: string, flags: AutomationFlags) => Promise<Automation>,
) {
  return async (given: string, flags: AutomationFlags) => {
    const client = connect();
    printData(flags, await act(client, await resolveAutomationId(client, given), flags), describe);
  };
}

function resolveAutomationId(client: GaryxClient, given: string): Promise<string> {
  return resolveId(
    'automation',
    given,
    (query) => client.automations.list(query),
    (page) => page.automations.map((one) => one.automation_id),
  );
}

function allAutomations(client: GaryxClient): Promise<Automation[]> {
  return listAll(
    (query) => client.automations.list(query),
    (page) => page.automations,
  );
}

function describe(automation: Automation): string {
  const { automation_id, label, prompt, schedule, timezone, reply_to, webhook } = automation;
  const facts = table([
    ['Automation', automation_id],
    ['Label', label],
    ['Schedule', describeSchedule(schedule) + (isTrigger(schedule) ? '' : ` (${timezone})`)],
    ...(schedule.kind === 'watch' ? [['Arguments', JSON.stringify(schedule.arguments)]] : []),
    ...(webhook ? [['Address', webhook.url]] : []),
    ...(webhook?.secret ? [['Secret', `${webhook.secret} (shown only this once)`]] : []),
    ['Runs in', automation.thread_id ?? describeFreshThread(automation)],
    ...(reply_to ? [['Replies to', `${reply_to.account} chat ${reply_to.chat}`]] : []),
    ...nextTimes(automation).map((time, index) => [index === 0 ? 'Next' : '', time]),
    ...outcomeRows(automation),
  ]);
  return `${facts}\n\n${prompt}`;
}

function describeFreshThread({ agent_id, workspace_dir, worktree }: Automation): string {
  const folder = worktree
    ? `a worktree of ${workspace_dir ?? "its agent's folder"}`
    : (workspace_dir ?? "its agent's or a private folder");
  return `a fresh thread each time, with ${agent_id ?? 'the default agent'} in ${folder}`;
}

function describeSchedule(schedule: Schedule): string {
  switch (schedule.kind) {
    case 'interval':
      return `every ${formatDuration(schedule.every_hours * HOUR_MS)}`;
    case 'daily':
      return `${schedule.weekdays?.join(', ') ?? 'daily'} at ${schedule.time}`;
    case 'cron':
      return `cron ${schedule.expression}`;
    case 'once':
      return `once at ${schedule.at}`;
    default:
      return describeTrigger(schedule);
  }
}

/** On the automation's own clock, which is the one that its schedule was written for. */
function nextTimes({ next_times, paused, timezone, schedule }: Automation): string[] {
  if (paused) return ['paused'];
  if (next_times.length === 0) return [schedule.kind === 'once' ? 'finished' : 'on its trigger'];
  // Swedish writes a date and a time as ISO 8601 does.
  const format = { timeZone: timezone, dateStyle: 'short', timeStyle: 'medium' } as const;
  return next_times.map((time) => `${new Date(time).toLocaleString('sv', format)} ${timezone}`);
}

function remarkOn({ message, missed, scheduled_for, trigger }: Activity): string {
  if (message) return message;
  if (missed > 0) return `Stands for ${missed} more that were missed.`;
  if (trigger) return `Started by its ${trigger}.`;
  return scheduled_for ? '' : 'Run by hand.';
}
