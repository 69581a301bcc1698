import type { ChangedFile } from '../../../src/client/index.ts';
import './changes.css';

export function ChangeCount({
  additions,
  deletions,
}: Pick<ChangedFile, 'additions' | 'deletions'>) {
  return (
    <span className="change-count">
      {additions > 0 && <span data-tone="good">+{additions.toLocaleString('en')}</span>}{' '}
      {deletions > 0 && <span data-tone="bad">−{deletions.toLocaleString('en')}</span>}
    </span>
  );
}
