import type * as z from 'zod';
import { truncate } from '../../base/text.ts';

/** What is wrong with a request, key by key, on one line. */
export function describeIssues(issues: readonly z.core.$ZodIssue[]): string {
  const described = issues.map(({ path, message }) =>
    path.length > 0 ? `${path.map(String).join('.')}: ${message}` : message,
  );
  return `${truncate(described.join('; '), 2000)}.`;
}
