import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Entry, Speech, ToolUse } from './script.ts';

/** What every request is said to use. The cached tokens are in addition to the input. */
export const TOKENS = { input: 11, cached: 5, output: 7 };

export interface Refusal {
  status: number;
  headers?: Record<string, string>;
  body: object;
}

/** One vendor's wire format. */
export interface ModelApi<Body = unknown> {
  serves(path: string): boolean;
  entries(body: Body): Entry[];
  /** The names of the tools on offer. */
  tools(body: Body): string[];
  /** The name and arguments with which this vendor's CLI expects the tool to be called. */
  toolCall(use: ToolUse, offered: string[]): ToolCall;
  /** A call that leads to a tool which is not on offer, if there is one left to try. */
  detour?(call: ToolCall, body: Body): ToolCall | undefined;
  /** Server-sent events. */
  stream(reply: Speech | ToolCall): AsyncGenerator<{ type?: string; [key: string]: unknown }>;
  error(status: number): Refusal;
  /** A 429 that asks for a pause. */
  slowDown(seconds: number): Refusal;
  /** The refusal of an account that has used up its allowance. */
  usageLimit(resetsAt: number): Refusal;
}

export interface ToolCall {
  name: string;
  args: unknown;
}

export type Content = string | { type: string; text?: string }[];

export function textsOf(content: Content = []): string[] {
  return typeof content === 'string' ? [content] : content.flatMap((block) => block.text ?? []);
}

export function newId(prefix: string): string {
  return `${prefix}_${randomUUID().replaceAll('-', '')}`;
}

export async function* deltasOf({ say, pauseMs, released }: Speech): AsyncGenerator<string> {
  const characters = [...say];
  const size = Math.ceil(characters.length / 4);
  for (let at = 0; at < characters.length; at += size) {
    if (at > 0) await released;
    if (at > 0 && pauseMs) await sleep(pauseMs);
    yield characters.slice(at, at + size).join('');
  }
}
