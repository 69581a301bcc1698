import { useState } from 'react';
import type { Thread } from '../../../src/client/index.ts';
import { describeWorktree } from '../../../src/protocol/words/worktrees.ts';
import { changedFields } from '../lib/edits.ts';
import { hrefOf, navigate } from '../lib/route.ts';
import { gateway } from '../lib/session.ts';
import { AgentSelect } from '../ui/agent-select.tsx';
import { Button, Field, IconButton } from '../ui/controls.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { ModelFields } from './model-fields.tsx';

export function ThreadSettings({ thread }: { thread: Thread }) {
  const [dialog, setDialog] = useState<'settings' | 'delete'>();
  const close = () => setDialog(undefined);
  async function remove() {
    await gateway().threads.delete(thread.thread_id);
    navigate(hrefOf('threads'));
  }

  return (
    <>
      <IconButton icon="sliders" label="Thread settings" onClick={() => setDialog('settings')} />
      {dialog === 'settings' && (
        <SettingsForm thread={thread} onDelete={() => setDialog('delete')} onClose={close} />
      )}
      {dialog === 'delete' && (
        <Dialog
          title="Delete this thread?"
          verb="Delete"
          isDangerous
          onSubmit={remove}
          onClose={close}
        >
          <p>
            Its runs stop, and its messages, attachments and follow-ups go for good. Any work in{' '}
            <code>{thread.workspace_dir}</code> stays there.
          </p>
        </Dialog>
      )}
    </>
  );
}

interface FormProps {
  thread: Thread;
  onDelete(): void;
  onClose(): void;
}

/** It sends only what was changed here, and so undoes nobody else's change. */
function SettingsForm({ thread, onDelete, onClose }: FormProps) {
  const [opened] = useState(thread);
  const { thread_id: id, title, agent_id, model, effort, workspace_dir, worktree } = opened;
  // Another agent starts with its own model and effort.
  const [isOtherAgent, setOtherAgent] = useState(false);

  function save(field: (name: string) => string) {
    const wanted = {
      title: field('title') || null,
      agent_id: field('agent'),
      model: field('model') || null,
      effort: field('effort') || null,
      workspace_dir: field('workspace'),
    };
    const shown = isOtherAgent ? { ...opened, model: null, effort: null } : opened;
    return gateway().threads.update(id, changedFields(wanted, shown));
  }

  return (
    <Dialog title="Thread settings" verb="Save" onSubmit={save} onClose={onClose}>
      <Field label="Title">
        <input name="title" defaultValue={title ?? ''} maxLength={500} />
      </Field>
      <div onChange={({ target }) => setOtherAgent('value' in target && target.value !== agent_id)}>
        <AgentSelect initial={agent_id} />
      </div>
      {isOtherAgent ? (
        <ModelFields key="other" />
      ) : (
        <ModelFields model={model} effort={effort} threadId={id} />
      )}
      <Field label="Workspace">
        <input name="workspace" defaultValue={workspace_dir} required />
      </Field>
      {worktree && (
        <Field label="Branch">
          <input readOnly value={describeWorktree(worktree)} />
        </Field>
      )}
      <Field label="Id">
        <input readOnly value={id} />
      </Field>
      <div>
        <Button onClick={onDelete}>Delete thread…</Button>
      </div>
    </Dialog>
  );
}
