// A call's arguments as a person would want to read them, with nothing left out.
import { diffArrays } from 'diff';
import type { ReactNode } from 'react';
import { isObject, type JsonObject } from '../../../src/base/json.ts';
import { formatJson } from '../../../src/base/raw-json.ts';
import { revealHidden } from '../../../src/base/text.ts';
import { plural } from '../lib/format.ts';
import { breakable } from './breakable.tsx';
import { Difference } from './difference.tsx';

/** What the CLIs and the reference filesystem server call the two sides of an edit. */
const EDITS = [
  ['old_string', 'new_string'],
  ['oldString', 'newString'],
  ['old_str', 'new_str'],
  ['oldText', 'newText'],
  ['old_text', 'new_text'],
] as const;
const SHORT = 200;
const LINES_IN_SIGHT = 10;
const MAX_FIELDS = 100;
const MAX_DEPTH = 3;
const MAX_EDITED_LINES = 1000;

/** Short values come first, so that no file's contents can hide its path. */
export function Fields({ object, depth = 0 }: { object: JsonObject; depth?: number }) {
  const edit = editIn(object);
  const fields = Object.entries(object).filter(([name]) => !edit?.names.includes(name));
  const isLong = ([, value]: [string, unknown]) => Number(!isShort(value));
  return (
    <dl className="fields">
      {fields
        .toSorted((a, b) => isLong(a) - isLong(b))
        .map(([name, value]) => (
          <Row key={name} name={withLength(name, value)} isLong={!isShort(value)}>
            <Value value={value} depth={depth} />
          </Row>
        ))}
      {edit && (
        <Row name={edit.names.join(' → ')} isLong>
          <Difference lines={edit.lines} />
        </Row>
      )}
    </dl>
  );
}

export function hasFields(value: unknown): value is JsonObject {
  const count = isObject(value) ? Object.keys(value).length : 0;
  return count > 0 && count <= MAX_FIELDS;
}

function Row({ name, isLong, children }: { name: string; isLong: boolean; children: ReactNode }) {
  return (
    <div data-long={isLong}>
      <dt>{revealHidden(name)}</dt>
      <dd>{children}</dd>
    </div>
  );
}

function Value({ value, depth }: { value: unknown; depth: number }) {
  const isText = typeof value === 'string' && value.trim() !== '';
  if (isShort(value)) {
    const text = revealHidden(isText ? value : formatJson(value));
    return <span className={isText ? 'verbatim' : 'verbatim literal'}>{text}</span>;
  }
  const parts = [value].flat();
  if (depth < MAX_DEPTH && parts.length <= MAX_FIELDS && parts.every(hasFields)) {
    return parts.map((part, index) => <Fields key={index} object={part} depth={depth + 1} />);
  }
  const text = revealHidden(isText ? value : formatJson(value, 2));
  // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so a keyboard must reach it
  return <pre tabIndex={0}>{breakable(text)}</pre>;
}

/** A long text scrolls in its box, which would not show by itself that there is more. */
function withLength(name: string, value: unknown): string {
  const lines = typeof value === 'string' ? value.split('\n').length : 0;
  return lines > LINES_IN_SIGHT ? `${name} (${plural(lines, 'line')})` : name;
}

function isShort(value: unknown): boolean {
  if ([value].flat().some((part) => isObject(part) && sidesOf(part))) return false;
  const json = formatJson(value);
  return json.length <= SHORT && !json.includes('\\n');
}

function sidesOf(object: JsonObject): readonly string[] | undefined {
  return EDITS.find((names) => names.every((name) => typeof object[name] === 'string'));
}

/** An edit that is too large to compare gives undefined, so that both its sides are shown whole. */
function editIn(object: JsonObject) {
  const names = sidesOf(object);
  if (!names) return undefined;
  const [before = [], after = []] = names.map((name) => String(object[name]).split('\n'));
  const parts = diffArrays(before, after, { maxEditLength: MAX_EDITED_LINES });
  const lines = parts?.flatMap(({ added, removed, value }) => {
    const mark = added ? '+' : removed ? '-' : ' ';
    return value.map((line) => `${mark} ${revealHidden(line)}`);
  });
  return lines && { names, lines };
}
