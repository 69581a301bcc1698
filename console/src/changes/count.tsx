import type { ChangedFile } from '../../../src/client/index.ts';
import { Badge } from '../ui/badge.tsx';
import './changes.css';

interface Props extends Pick<ChangedFile, 'additions' | 'deletions'> {
  isUndone?: boolean;
}

/** The lines that were added and removed, unless they have been taken back. */
export function ChangeCount({ additions, deletions, isUndone }: Props) {
  if (isUndone) return <Badge state="undone" />;
  return (
    <span className="change-count">
      {additions > 0 && <span data-tone="good">+{additions.toLocaleString('en')}</span>}{' '}
      {deletions > 0 && <span data-tone="bad">−{deletions.toLocaleString('en')}</span>}
    </span>
  );
}
