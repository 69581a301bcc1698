// What both sides of the broker share. "Modern" is MCP 2026-07-28, which is stateless; "legacy" is
// every revision before it, with `initialize` and sessions.

import { MiB } from '../base/bytes.ts';
import { type JsonObject, objectOr } from '../base/json.ts';

export const MODERN_VERSION = '2026-07-28';
/** Newest first. */
export const LEGACY_VERSIONS = ['2025-11-25', '2025-06-18', '2025-03-26', '2024-11-05'];

/** For one message in either direction. */
export const MAX_MCP_MESSAGE_BYTES = 64 * MiB;

/** The keys of `_meta` that take the place of a handshake in the modern era. */
export const META = {
  version: 'io.modelcontextprotocol/protocolVersion',
  capabilities: 'io.modelcontextprotocol/clientCapabilities',
  clientInfo: 'io.modelcontextprotocol/clientInfo',
  logLevel: 'io.modelcontextprotocol/logLevel',
  serverInfo: 'io.modelcontextprotocol/serverInfo',
  subscription: 'io.modelcontextprotocol/subscriptionId',
} as const;

export const CODE = {
  parseError: -32_700,
  methodNotFound: -32_601,
  invalidParams: -32_602,
  internal: -32_603,
  refused: -32_000,
  legacyResourceNotFound: -32_002,
  missingCapability: -32_021,
} as const;

type RequestId = string | number;

export interface Notification {
  method: string;
  params?: JsonObject;
}

export interface Request extends Notification {
  id: RequestId;
}

export class RpcError extends Error {
  constructor(
    readonly code: number,
    message: string,
    readonly data?: unknown,
  ) {
    super(message);
  }

  /** From the `error` of a response, however it is formed. */
  static from(error: unknown): RpcError {
    const { code, message, data } = objectOr(error);
    return new RpcError(
      typeof code === 'number' && Number.isSafeInteger(code) ? code : CODE.internal,
      typeof message === 'string' ? message : 'The request failed, and no reason was given.',
      data,
    );
  }

  toJSON(): JsonObject {
    return { code: this.code, message: this.message, data: this.data };
  }
}

export function methodNotFound(method: string): RpcError {
  return new RpcError(CODE.methodNotFound, `This server does not offer ${method}.`);
}

/** Quietest last. */
const LOG_LEVELS = 'debug info notice warning error critical alert emergency'.split(' ');

export function isBelow(level: unknown, threshold: string): boolean {
  return LOG_LEVELS.indexOf(String(level)) < LOG_LEVELS.indexOf(threshold);
}

export const LIST_KINDS = ['tools', 'prompts', 'resources'];

export function listChanged(kind: string): Notification {
  return { method: `notifications/${kind}/list_changed` };
}
