import { GaryxError } from '../../protocol/errors.ts';

/** As much of an MCP result as the core reads. It comes from an upstream, so may be anything. */
export interface ToolResult {
  isError?: unknown;
  content?: unknown;
  structuredContent?: unknown;
}

export function resultText({ content, structuredContent }: ToolResult): string {
  if (!Array.isArray(content) || content.length === 0) {
    return JSON.stringify(structuredContent) ?? '';
  }
  const blocks: ({ type?: unknown; text?: unknown } | null)[] = content;
  return blocks
    .map((block) => (typeof block?.text === 'string' ? block.text : `[${String(block?.type)}]`))
    .join('\n');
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
