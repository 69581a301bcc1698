import { useState } from 'react';
import type { Restored, RunChanges } from '../../../src/client/index.ts';
import { describeRestored } from '../../../src/protocol/words/changes.ts';
import { plural } from '../lib/format.ts';
import { gateway } from '../lib/session.ts';
import { Button } from '../ui/controls.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Icon } from '../ui/icon.tsx';

const FILES_NAMED = 10;

type Direction = 'undo' | 'redo';

export function Undo({ runId, changes }: { runId: string; changes: RunChanges }) {
  // The dialog keeps the direction that it was opened for, whatever others do meanwhile.
  const [asked, setAsked] = useState<Direction>();
  const [done, setDone] = useState<{ direction: Direction; restored: Restored }>();
  const next = changes.undone_at ? 'redo' : 'undo';
  const files = plural(changes.files.length, 'file');
  const close = () => setAsked(undefined);

  async function undo(field: (name: string) => string) {
    const restored = await gateway().runs.undo(runId, { force: Boolean(field('force')) });
    setDone({ direction: 'undo', restored });
  }

  async function redo() {
    setDone({ direction: 'redo', restored: await gateway().runs.redo(runId) });
  }

  return (
    <>
      <Button onClick={() => setAsked(next)}>
        <Icon name="undo" /> {next === 'undo' ? 'Undo…' : 'Redo…'}
      </Button>
      {done && done.direction !== next && (
        <div className="callout" data-tone="good" role="status">
          <Icon name="check" />
          <p>{describeRestored(done.restored, FILES_NAMED)}</p>
        </div>
      )}
      {asked === 'undo' && (
        <Dialog title={`Undo the changes to ${files}?`} verb="Undo" onSubmit={undo} onClose={close}>
          <p>
            Later edits to other lines are kept. If any conflict, nothing is changed. Commits,
            pushes and tool calls are not taken back. You can redo it afterwards.
          </p>
          {changes.overlapping_run_ids.length > 0 && (
            <label className="check">
              <input type="checkbox" name="force" required /> Also undo what other runs changed here
              meanwhile
            </label>
          )}
        </Dialog>
      )}
      {asked === 'redo' && (
        <Dialog
          title={`Put back the changes to ${files}?`}
          verb="Redo"
          onSubmit={redo}
          onClose={close}
        >
          <p>Later edits to other lines are kept. If any conflict, nothing is changed.</p>
        </Dialog>
      )}
    </>
  );
}
