// A modern server over HTTP wants parts of each request repeated in headers, for its proxies.

import { type JsonObject, objectOr } from '../../base/json.ts';
import { RawJson } from '../../base/raw-json.ts';
import { META } from '../wire.ts';

const PLAIN = /^[\x21-\x7e]([\x20-\x7e]*[\x21-\x7e])?$/;
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;

/** The headers that repeat what a request says of itself. */
export function requestHeaders(
  method: string,
  params: Readonly<JsonObject>,
): Record<string, string> {
  const subject = method === 'resources/read' ? params.uri : params.name;
  return {
    'mcp-protocol-version': headerValue(String(objectOr(params._meta)[META.version])),
    'mcp-method': headerValue(method),
    ...(typeof subject === 'string' && { 'mcp-name': headerValue(subject) }),
  };
}

function headerValue(text: string): string {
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
