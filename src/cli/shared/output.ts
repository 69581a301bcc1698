// Data goes to stdout and the rest to stderr. All of it passes through `write`, so that no text of
// an agent or a tool can drive the user's terminal.

import { stripVTControlCharacters } from 'node:util';
import { systemCodeOf } from '../../base/errors.ts';
import { formatJson } from '../../base/raw-json.ts';

const closed = new AbortController();

/** Aborts when nobody reads stdout any more, as after `| head`. */
export const outputClosed = closed.signal;

/** Keeps a failed write from crashing the process. A reader that has left is no failure. */
export function guardOutput(): void {
  process.stderr.on('error', () => {});
  process.stdout.on('error', (error: Error) => {
    if (!outputClosed.aborted && systemCodeOf(error) !== 'EPIPE') {
      note(`Cannot write the output: ${error.message}`);
      process.exitCode = 1;
    }
    closed.abort();
  });
}

/** Writes `text` as it is to a pipe or a file, and without control characters to a terminal. */
export function write(stream: NodeJS.WriteStream, text: string, style?: 'dim' | 'bold'): void {
  if (!stream.isTTY) {
    stream.write(text);
    return;
  }
  const plain = stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]/gu, '');
  const styled = style && stream.hasColors();
  stream.write(styled ? `\x1b[${style === 'dim' ? 2 : 1}m${plain}\x1b[22m` : plain);
}

/** One line, or several, of data. */
export function print(text: string): void {
  write(process.stdout, `${text}\n`);
}

/** One line, or several, for the person rather than the pipe. */
export function note(text: string): void {
  write(process.stderr, `${text}\n`);
}

/** Whether a person can both see a question and answer it. */
export function hasTerminal(): boolean {
  return process.stdin.isTTY && process.stderr.isTTY;
}

export interface JsonFlag {
  json?: boolean;
}

/** For `.option(...JSON_OPTION)`. */
export const JSON_OPTION = ['--json', 'print JSON'] as const;

export function printJson(data: unknown): void {
  print(formatJson(data, 2));
}

/** Prints `data` under `--json`, and otherwise its text form, unless that is empty. */
export function printData<Data>(flags: JsonFlag, data: Data, toText: (data: Data) => string): void {
  if (flags.json) {
    printJson(data);
    return;
  }
  const text = toText(data);
  if (text) print(text);
}

/** Prints `data` under `--json`, and otherwise a heading with its rows, or a note if it has none. */
export function printList(flags: JsonFlag, data: object, ifEmpty: string, rows: string[][]): void {
  if (rows.length === 1 && !flags.json) note(ifEmpty);
  else printData(flags, data, () => table(rows));
}

/** Aligned columns, a line for each row. A heading is just the first row. */
export function table(rows: readonly (readonly string[])[]): string {
  const cells = rows.map((row) => row.map((cell) => cell.replace(/\s*[\t\r\n]\s*/g, ' ')));
  const widths: number[] = [];
  for (const row of cells) {
    for (const [column, cell] of row.entries()) {
      widths[column] = Math.max(widths[column] ?? 0, cell.length);
    }
  }
  const pad = (cell: string, column: number) => cell.padEnd(widths[column] ?? 0);
  return cells.map((row) => row.map(pad).join('  ').trimEnd()).join('\n');
}

/** A time on this machine's clock, such as "2027-03-28 14:05:09". */
export function localTime(isoTime: string): string {
  const date = new Date(isoTime);
  const shifted = new Date(date.getTime() - date.getTimezoneOffset() * 60_000);
  return shifted.toISOString().slice(0, 19).replace('T', ' ');
}
