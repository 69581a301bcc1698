/**
 * The fields of the gateway's own records that hold prose. Every other string is an id, an enum, a
 * name, a time or a path, which something reads back. A test holds the API's schemas to this list.
 */
export const FREE_TEXT: ReadonlySet<string> = new Set([
  'author',
  'after',
  'before',
  'caption',
  'description',
  'detail',
  'error',
  'fix',
  'label',
  'last_error',
  'message',
  'patch',
  'prompt',
  'proxy',
  'reason',
  'reply',
  'result',
  'snippet',
  'speaker',
  'stderr',
  'summary',
  'text',
  'thread_title',
  'title',
  'until',
  'warnings',
]);

/** The fields that hold what somebody else wrote, in a shape of their own. */
export const FOREIGN: ReadonlySet<string> = new Set(['answers', 'arguments', 'args']);
