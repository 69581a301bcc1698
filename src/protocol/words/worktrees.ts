import type { Worktree } from '../threads.ts';

/** Where a worktree's branch began, as in "main at 3f2a91c0". */
export function baseOf({ base, base_branch }: Worktree): string {
  return `${base_branch ? `${base_branch} at ` : ''}${base.slice(0, 8)}`;
}

export function describeWorktree(worktree: Worktree): string {
  return `${worktree.branch} of ${worktree.repository}, from ${baseOf(worktree)}`;
}
