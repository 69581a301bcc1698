/** Where the user's config hides untracked files, git would take a folder with some for clean. */
export const LIST_CHANGES = [
  'status',
  '--porcelain',
  '--untracked-files=normal',
  '--ignore-submodules=none',
];

/** A thread's copy of a repository, of either kind. */
export interface Checkout {
  /** Its folder must not exist. */
  make(signal?: AbortSignal): Promise<void>;
  /** It has no commit of its own, and no changed or new file but those that git ignores. */
  isUnchanged(): Promise<boolean>;
  /** Sees that its commits are safe in the repository, and says whether it then holds no work. */
  isSpare(): Promise<boolean>;
}
