// Changes one value of a JSONC text and touches nothing else. jsonc-parser's own `modify` deletes
// the comments around a removed key and reformats the lines beside a new one.
import { findNodeAtLocation, type Node } from 'jsonc-parser';
import { GaryxError } from '../../protocol/errors.ts';
import { formatKey, type KeyPath } from '../keys.ts';
import { parseDocument, withPlainBlanks } from './parse.ts';

const COMMENT = /\/\/[^\r\n]*|\/\*[\s\S]*?\*\//.source;
const UP_TO_COMMA = new RegExp(`^(?:\\s|(?=(${COMMENT}))\\1)*,`);

export function setValue(text: string, path: KeyPath, value: unknown): string {
  const root = treeOf(text);
  if (!root) {
    const eol = lineEnding(text);
    return setValue(`${text}${/(^|[\r\n])$/.test(text) ? '' : eol}{}${eol}`, path, value);
  }

  const node = findNodeAtLocation(root, [...path]);
  if (node) {
    const written = format(text, value, indentAt(text, node.offset), isInline(text, node.parent));
    return splice(text, node.offset, endOf(node), written);
  }

  const [key = '', above] = [path.at(-1), path.slice(0, -1)];
  const parent = findNodeAtLocation(root, [...above]);
  if (typeof key === 'string' && parent?.type === 'object') return append(text, parent, value, key);
  if (parent?.type === 'array' && key === parent.children?.length) {
    return append(text, parent, value);
  }
  // `"sandbox": true` is short for `{}`.
  const isEmpty =
    !parent || parent.type === 'null' || (above.at(-1) === 'sandbox' && parent.value === true);
  if (isEmpty && (typeof key === 'string' || key === 0)) {
    return setValue(text, above, key === 0 ? [value] : { [key]: value });
  }
  const problem = `Cannot set ${formatKey(path)}: ${formatKey(above)} has no such place.`;
  throw new GaryxError('invalid_config', problem);
}

/** Removes a key or a list item, with its comma. Comments around it stay. */
export function removeValue(text: string, path: KeyPath): string {
  const root = treeOf(text);
  const node = root && findNodeAtLocation(root, [...path]);
  if (!node) return text;
  const member = node.parent?.type === 'property' ? node.parent : node;

  const comma = commaAfter(text, member);
  if (comma !== undefined) {
    return cut(cut(text, comma, comma + 1), member.offset, endOf(member));
  }
  const previous = member.parent?.children?.at(-2);
  const previousComma = previous && commaAfter(text, previous);
  const rest = cut(text, member.offset, endOf(member));
  return previousComma === undefined ? rest : cut(rest, previousComma, previousComma + 1);
}

function append(text: string, parent: Node, value: unknown, key?: string): string {
  const last = parent.children?.at(-1);
  const hasTrailingComma = last !== undefined && commaAfter(text, last) !== undefined;
  const inline = isInline(text, parent);
  const outerIndent = indentAt(text, parent.offset);
  const indent =
    last && !inline && hasBreak(text.slice(parent.offset, last.offset))
      ? indentAt(text, last.offset)
      : outerIndent + indentUnit(text);
  const label = key === undefined ? '' : `${JSON.stringify(key)}: `;
  const member = label + format(text, value, indent, inline) + (hasTrailingComma ? ',' : '');

  // The new member goes last, after any comments.
  const close = endOf(parent) - 1;
  const at = text.slice(0, close).trimEnd().length;
  const eol = lineEnding(text);
  let added = inline ? `${last ? ' ' : ''}${member}` : eol + indent + member;
  if (!inline && !hasBreak(text.slice(at, close))) added += eol + outerIndent;

  const grown = splice(text, at, at, added);
  return last && !hasTrailingComma ? splice(grown, endOf(last), endOf(last), ',') : grown;
}

/** Whether the user keeps this object or list, or the one around an empty one, on a single line. */
function isInline(text: string, node: Node | undefined): boolean {
  if (!node) return false;
  if (node.type === 'property') return isInline(text, node.parent);
  if (hasBreak(text.slice(node.offset, endOf(node)))) return false;
  return Boolean(node.children?.length) || isInline(text, node.parent);
}

function format(text: string, value: unknown, indent: string, inline: boolean): string {
  const spread = JSON.stringify(value, null, indentUnit(text));
  const join = (lines: string) =>
    lines.replace(/(?<=\[)\n\s*|\n\s*(?=\])/g, '').replace(/\n\s*/g, ' ');
  if (inline) return join(spread);
  // Lists of plain values read best on one line.
  return spread
    .replace(/\[\n(?:.*[^[{\n]\n)*?\s*\]/g, join)
    .replaceAll('\n', lineEnding(text) + indent);
}

/** Deletes a span with the blanks that it leaves, and its line if nothing else is on it. */
function cut(text: string, start: number, end: number): string {
  const before = text.slice(0, start);
  const after = text.slice(end);
  const indent = /(?<=[\r\n])[ \t]*$/.exec(before)?.[0];
  const lineEnd = /^[ \t]*(\r\n?|\n)/.exec(after)?.[0];
  if (indent !== undefined && lineEnd) {
    return splice(text, start - indent.length, end + lineEnd.length, '');
  }
  if (!/[ \t[{\r\n]$/.test(before)) return before + after;
  return /^[ \t]/.test(after) && !lineEnd
    ? before + after.replace(/^[ \t]+/, '')
    : before.replace(/[ \t]+$/, '') + after;
}

function commaAfter(text: string, node: Node): number | undefined {
  const gap = UP_TO_COMMA.exec(withPlainBlanks(text.slice(endOf(node))))?.[0];
  return gap === undefined ? undefined : endOf(node) + gap.length - 1;
}

const treeOf = (text: string) => parseDocument(text, 'The config').tree;
const endOf = (node: Node) => node.offset + node.length;
const hasBreak = (text: string) => /[\r\n]/.test(text);
const lineEnding = (text: string) => /\r\n?|\n/.exec(text)?.[0] ?? '\n';
const indentUnit = (text: string) => /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';

function indentAt(text: string, offset: number): string {
  const lineStart = Math.max(text.lastIndexOf('\n', offset), text.lastIndexOf('\r', offset)) + 1;
  return /^[ \t]*/.exec(text.slice(lineStart))?.[0] ?? '';
}

function splice(text: string, start: number, end: number, replacement: string): string {
  return text.slice(0, start) + replacement + text.slice(end);
}
