// JSON with comments and trailing commas. An error gives a place and never quotes the text there,
// which may be a secret.
import {
  findNodeAtLocation,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from 'jsonc-parser';
import type { JsonObject } from '../../base/json.ts';
import { GaryxError } from '../../protocol/errors.ts';
import type { KeyPath } from '../keys.ts';

const MAX_DEPTH = 64;

/** Strings and comments, to be stepped over, or a blank that comes along with pasted text. */
const ODD_BLANKS =
  /"(?:[^"\\\r\n]|\\.)*"|\/\/[^\r\n]*|\/\*[\s\S]*?\*\/|([^\S \t\r\n]|[\u200b-\u200f\u2060\p{Cc}](?<![\t\r\n]))/gu;

const BY_ERROR: Partial<Record<ReturnType<typeof printParseErrorCode>, string>> = {
  PropertyNameExpected: 'expected a key in double quotes',
  ValueExpected: 'expected a value',
  ColonExpected: 'expected ":" after the key',
  CommaExpected: 'a "," is missing before this, or a closing bracket is',
  CloseBraceExpected: 'a closing "}" is missing, here or further up',
  CloseBracketExpected: 'a closing "]" is missing, here or further up',
  EndOfFileExpected: 'this comes after the end. Put everything inside one pair of { }',
  UnexpectedEndOfComment: 'this comment has no closing */',
  UnexpectedEndOfString: 'this string has no closing " on its line',
  InvalidEscapeCharacter: 'write each backslash in a string twice, as in "C:\\\\Users"',
  InvalidUnicode: 'write each backslash in a string twice, unless it starts \\u and 4 hex digits',
  InvalidCharacter: 'write a tab in a string as \\t',
};

const BY_TEXT: [RegExp, string][] = [
  [/^[“”„‟‘’«»＂]|^"[^"]*[“”]\s*[:,]/, 'use straight double quotes ("), not curly ones'],
  [/^```/, 'remove the ``` lines, which came along from Markdown'],
  [/^['`]/, 'use double quotes ("), not single ones'],
  [/^#/, 'comments start with //, not #'],
  [/^[，：]/, 'use a plain "," or ":", not a full-width one'],
  [/^(True|False|None|TRUE|FALSE)\b/, 'write true, false or null, in lower case'],
  [/^\[mcp_servers\./, 'this is TOML, not JSON. `garyx mcp import` reads it'],
];

export interface JsonDocument {
  /** Undefined if the text holds nothing but blanks and comments. */
  tree: Node | undefined;
  value: JsonObject;
  /** The line of a key or, if it is not there, of the nearest key above it. */
  lineOf(path: KeyPath): number | undefined;
}

/** Parses a file that holds one object. Of two equal keys the last wins, if that is allowed. */
export function parseDocument(
  text: string,
  file: string,
  { allowRepeatedKeys = false } = {},
): JsonDocument {
  const fail = (offset: number, problem: string) => {
    const { line, column } = positionOf(text, offset);
    return new GaryxError('invalid_config', `${file}, line ${line}, column ${column}: ${problem}.`);
  };
  const check = (node: Node, depth: number) => {
    if (depth > MAX_DEPTH) throw fail(node.offset, `values nest more than ${MAX_DEPTH} deep`);
    const seen = new Map<unknown, number>();
    for (const child of node.children ?? []) {
      const [key, value] = child.type === 'property' ? (child.children ?? []) : [];
      const first = key && seen.get(key.value);
      if (first !== undefined && !allowRepeatedKeys) {
        const { line } = positionOf(text, first);
        throw fail(child.offset, `"${key?.value}" is already set on line ${line}. Merge the two`);
      }
      if (key) seen.set(key.value, key.offset);
      check(value ?? child, depth + 1);
    }
  };

  const errors: ParseError[] = [];
  let tree: Node | undefined;
  try {
    tree = parseTree(withPlainBlanks(text), errors, {
      allowTrailingComma: true,
      allowEmptyContent: true,
    });
  } catch {
    throw fail(0, `values nest more than ${MAX_DEPTH} deep`);
  }
  const [error] = errors;
  if (error) throw fail(error.offset, explain(error, text));
  if (tree && tree.type !== 'object') throw fail(tree.offset, 'the file must hold one { } object');
  if (tree) check(tree, 0);

  const lineOf = (path: KeyPath): number | undefined => {
    if (!tree || path.length === 0) return undefined;
    const node = findNodeAtLocation(tree, [...path]);
    return node ? positionOf(text, node.offset).line : lineOf(path.slice(0, -1));
  };
  return { tree, value: tree ? getNodeValue(tree) : {}, lineOf };
}

/** The same text, at the same offsets, with only the blanks that JSON knows between its tokens. */
export function withPlainBlanks(text: string): string {
  return text.replace(ODD_BLANKS, (match, blank) => (blank ? ' ' : match));
}

function explain({ error, offset }: ParseError, text: string): string {
  const [rest = ''] = text.slice(offset, offset + 200).split(/[\r\n]/);
  return (
    BY_TEXT.find(([pattern]) => pattern.test(rest))?.[1] ??
    BY_ERROR[printParseErrorCode(error)] ??
    'this is not JSON. Keys and text go in double quotes'
  );
}

function positionOf(text: string, offset: number) {
  const lines = text.slice(0, offset).split(/\r\n?|\n/);
  return { line: lines.length, column: (lines.at(-1)?.length ?? 0) + 1 };
}
