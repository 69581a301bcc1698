import { type Command, Option } from 'commander';
import { isObject, type JsonObject } from '../base/json.ts';
import { locateHome } from '../config/home.ts';
import { logFiles } from '../config/log-files.ts';
import { tailLog } from '../ops/log-reader.ts';
import { wholeNumber } from './shared/options.ts';
import {
  JSON_OPTION,
  type JsonFlag,
  localTime,
  note,
  outputClosed,
  print,
  printData,
} from './shared/output.ts';

const LEVELS = ['info', 'warn', 'error'];

interface TailFlags extends JsonFlag {
  lines: number;
  follow?: boolean;
  level: string;
  grep?: string;
}

export function addLogsCommands(program: Command): void {
  const logs = program.command('logs').description("read the gateway's log");

  logs
    .command('tail', { isDefault: true })
    .description('print the newest entries')
    .option('-n, --lines <count>', 'how many', wholeNumber(), 50)
    .option('-f, --follow', 'go on printing new ones')
    .addOption(new Option('--level <level>', 'the least severe').choices(LEVELS).default('info'))
    .option('--grep <text>', 'only entries with this text, in any case')
    .option('--json', 'print the JSON lines as they are stored')
    .action(tail);

  logs
    .command('path')
    .description('print where the log is')
    .option(...JSON_OPTION)
    .action((flags: JsonFlag) => {
      const path = logFiles(locateHome(process.env).logs).current;
      printData(flags, { path }, () => path);
    });
}

async function tail({ lines: count, follow, level, grep = '', json }: TailFlags): Promise<void> {
  const folder = locateHome(process.env).logs;
  const tooMild: unknown[] = LEVELS.slice(0, LEVELS.indexOf(level));
  const isWanted = (line: string) => {
    if (!line.toLowerCase().includes(grep.toLowerCase())) return false;
    const entry = parseEntry(line);
    return entry ? !tooMild.includes(entry.level) : !json;
  };

  let isEmpty = true;
  const followUntil = follow ? outputClosed : undefined;
  for await (const line of tailLog(folder, { count, isWanted, followUntil })) {
    const entry = parseEntry(line);
    print(json || !entry ? line : describeEntry(entry));
    isEmpty = false;
  }
  if (isEmpty) note(`Nothing to show from ${folder}`);
}

/** Undefined for a line that a full disk cut short. */
function parseEntry(line: string): JsonObject | undefined {
  try {
    const entry = JSON.parse(line);
    return isObject(entry) && Date.parse(String(entry.time)) ? entry : undefined;
  } catch {
    return undefined;
  }
}

/** Later lines are indented, so that no text can pass for an entry of its own. */
function describeEntry({ time, level, msg, err, ...fields }: JsonObject): string {
  const pairs = Object.entries(fields)
    .filter(([, value]) => value !== null)
    .map(([name, value]) => `${name}=${JSON.stringify(value)}`);
  const heading = [localTime(String(time)), String(level).padEnd(5), msg, ...pairs].join(' ');
  const cause = isObject(err) ? (err.stack ?? err.message ?? JSON.stringify(err)) : err;
  return (cause ? `${heading}\n${cause}` : heading).replaceAll('\n', '\n    ');
}
