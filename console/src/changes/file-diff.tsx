import { memo, useMemo, useState } from 'react';
import { revealHidden } from '../../../src/base/text.ts';
import type { ChangedFile } from '../../../src/client/index.ts';
import { plural } from '../lib/format.ts';
import { Badge, labelOf } from '../ui/badge.tsx';
import { breakable } from '../ui/breakable.tsx';
import { Button } from '../ui/controls.tsx';
import { Icon } from '../ui/icon.tsx';
import { ChangeCount } from './count.tsx';
import { type Line, linesOf, partsOf } from './lines.ts';

const LINES_AT_A_TIME = 1000;
const SIGNS = { added: '+', removed: '−', kept: '', note: '' };

export function FileDiff({ file, startsOpen }: { file: ChangedFile; startsOpen: boolean }) {
  const { path, old_path, status, runs_later } = file;
  const [isOpen, setOpen] = useState(startsOpen);
  const nameStart = path.lastIndexOf('/') + 1;
  return (
    <li className="file-diff">
      <button type="button" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        <Icon name="forward" />
        <span className="file-path mono">
          <span className="muted">
            {old_path !== undefined && `${revealHidden(old_path)} → `}
            {revealHidden(path.slice(0, nameStart))}
          </span>
          <wbr />
          <strong>{revealHidden(path.slice(nameStart))}</strong>
        </span>
        <span className="file-facts">
          {runs_later && <Badge state="waiting">Runs later</Badge>}
          {status !== 'modified' && (
            <span className="badge" data-tone="plain">
              {labelOf(status)}
            </span>
          )}
          <ChangeCount {...file} />
        </span>
      </button>
      {isOpen && <Content file={file} />}
    </li>
  );
}

function Content({ file: { patch, binary } }: { file: ChangedFile }) {
  const [shownCount, setShownCount] = useState(LINES_AT_A_TIME);
  const lines = useMemo(() => readable(patch ?? ''), [patch]);
  if (binary) return <p className="diff-note">It is not text, or is too large to compare.</p>;
  if (patch === null) return <p className="diff-note">The diff was cut before this file.</p>;
  if (lines.length === 0) return <p className="diff-note">No line changed.</p>;
  return (
    <div className="diff mono">
      {lines.slice(0, shownCount).map((line, index) => (
        <Row key={index} line={line} />
      ))}
      {lines.length > shownCount && (
        <div className="diff-note actions">
          <Button onClick={() => setShownCount(shownCount + LINES_AT_A_TIME)}>Show more</Button>
          {plural(lines.length - shownCount, 'line')} to go
        </div>
      )}
    </div>
  );
}

/** Hiding a secret of several lines can leave a patch that does not add up. It is shown as it came. */
function readable(patch: string): Line[] {
  try {
    return linesOf(patch);
  } catch {
    return patch.split('\n').map((text) => ({ kind: 'kept', text }));
  }
}

const Row = memo(function Row({ line }: { line: Line }) {
  if (line.kind === 'note') return <p className="diff-note">{line.text}</p>;
  return (
    <div className="diff-line" data-kind={line.kind}>
      <span className="diff-number">{line.number}</span>
      <span className="diff-sign">{SIGNS[line.kind]}</span>
      <span className="diff-text">
        {partsOf(line).map(({ text, isMarked }, index) => {
          const Part = isMarked ? 'mark' : 'span';
          return <Part key={index}>{breakable(revealHidden(text))}</Part>;
        })}
      </span>
    </div>
  );
});
