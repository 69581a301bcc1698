import { objectOr } from '../../base/json.ts';
import { nearestValue, stringifyJson } from '../../base/raw-json.ts';
import { GaryxError } from '../../protocol/errors.ts';

/** As much of an MCP result as the core reads. It comes from an upstream, so may be anything, and raw. */
export interface ToolResult {
  isError?: unknown;
  content?: unknown;
  structuredContent?: unknown;
}

export function resultText(result: ToolResult): string {
  const content = nearestValue(result.content);
  if (!Array.isArray(content) || content.length === 0) {
    return stringifyJson(result.structuredContent) ?? '';
  }
  const parts = content.map(objectOr).map(({ type, text }) => {
    if (typeof text === 'string') return text;
    return `[${typeof type === 'string' ? type : 'unknown'}]`;
  });
  return parts.join('\n');
}

/** A failure in the form that a model gets to read. */
export function toolFailure(text: string) {
  return { content: [{ type: 'text' as const, text }], isError: true };
}

/** A rule, a budget or a person has forbidden the call. */
export class Denial extends GaryxError {
  constructor(message: string) {
    super('forbidden', message);
  }
}
