/** A failure stops something from working. A warning may be as the user wants it. */
export type Check = { name: string; detail: string } & (
  | { status: 'ok' | 'skipped' }
  | { status: 'warning' | 'failed'; fix: string }
);

/** The verdicts on one subject. */
export function about(name: string) {
  return {
    ok: (detail: string): Check => ({ name, status: 'ok', detail }),
    skipped: (detail: string): Check => ({ name, status: 'skipped', detail }),
    warning: (detail: string, fix: string): Check => ({ name, status: 'warning', detail, fix }),
    failed: (detail: string, fix: string): Check => ({ name, status: 'failed', detail, fix }),
  };
}
