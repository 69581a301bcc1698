// A modern server over HTTP wants parts of each request repeated in headers, for its proxies.

import { objectOr } from '../../base/json.ts';
import { RawJson } from '../../base/raw-json.ts';

const PLAIN = /^[\x21-\x7e]([\x20-\x7e]*[\x21-\x7e])?$/;
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;

export function headerValue(text: string): string {
  const isPlain = PLAIN.test(text) && !text.startsWith('=?');
  return isPlain ? text : `=?base64?${Buffer.from(text).toString('base64')}?=`;
}

/** The headers for those arguments that a tool's schema marks with `x-mcp-header`. */
export function parameterHeaders(schema: unknown, value: unknown): Record<string, string> {
  const { properties, 'x-mcp-header': name } = objectOr(schema);
  if (value === undefined || value === null) return {};
  if (typeof value !== 'object' || value instanceof RawJson) {
    const isMarked = typeof name === 'string' && HEADER_NAME.test(name);
    return isMarked ? { [`mcp-param-${name}`]: headerValue(String(value)) } : {};
  }
  const parts = Object.entries(value).map(([key, item]) =>
    parameterHeaders(objectOr(properties)[key], item),
  );
  return Object.assign({}, ...parts);
}
