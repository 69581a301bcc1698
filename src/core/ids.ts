import { randomUUID } from 'node:crypto';

type IdKind =
  | 'thread'
  | 'run'
  | 'call'
  | 'followup'
  | 'approval'
  | 'automation'
  | 'attachment'
  | 'delivery'
  | 'token';

export function newId(kind: IdKind): string {
  return `${kind}::${randomUUID()}`;
}

export function isId(kind: IdKind, id: string): boolean {
  return id.startsWith(`${kind}::`);
}
