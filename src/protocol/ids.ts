// An id is `<kind>::<uuid>`. People type the start of the uuid.

type IdKind =
  | 'thread'
  | 'run'
  | 'connection'
  | 'call'
  | 'followup'
  | 'approval'
  | 'automation'
  | 'attachment'
  | 'file'
  | 'delivery'
  | 'token';

export function newId(kind: IdKind): string {
  return `${kind}::${crypto.randomUUID()}`;
}

export function isId(kind: IdKind, id: string): boolean {
  return id.startsWith(`${kind}::`);
}

export function uuidOf(id: string): string {
  return id.slice(id.lastIndexOf(':') + 1);
}

export function shortId(id: string): string {
  return uuidOf(id).slice(0, 8);
}

/** The kind is the same in every id, so on its own no part of it matches. */
export function matchesId(id: string, typed: string): boolean {
  return uuidOf(id).startsWith(typed) || (/::./.test(typed) && id.startsWith(typed));
}
