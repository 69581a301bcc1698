import { useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import type { Automation, CreateAutomation } from '../../../src/client/index.ts';
import { changedFields } from '../lib/edits.ts';
import { gateway } from '../lib/session.ts';
import { statusQuery } from '../lib/status.ts';
import { AgentSelect } from '../ui/agent-select.tsx';
import { Field, Suggestions } from '../ui/controls.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { scheduleOf, timingOf } from './timing.ts';
import { When } from './when.tsx';

interface Props {
  /** Absent for a new one. */
  automation?: Automation;
  onSaved(automation: Automation): void;
  onClose(): void;
}

/** Creates or edits. An edit sends only what was changed here, and so undoes nobody else's. */
export function AutomationForm({ automation, onSaved, onClose }: Props) {
  const [opened] = useState(automation);
  const [timing, setTiming] = useState(() => timingOf(opened));
  const defaultAgent = useQuery(statusQuery).data?.default_agent;

  async function save(field: (name: string) => string) {
    const { automations } = gateway();
    const [account, chat] = [field('account'), field('chat')];
    const wanted: CreateAutomation = {
      label: field('label'),
      prompt: field('prompt'),
      schedule: scheduleOf(timing),
      timezone: timing.timezone,
      thread_id: field('thread') || null,
      agent_id: field('agent') || null,
      workspace_dir: field('workspace') || null,
      worktree: field('worktree') !== '',
      reply_to: account ? { account, chat: chat || undefined } : null,
    };
    if (!opened) return onSaved(await automations.create(wanted));

    const shown = {
      ...opened,
      schedule: scheduleOf(timingOf(opened)),
      agent_id: opened.agent_id ?? (opened.thread_id ? null : defaultAgent),
    };
    onSaved(await automations.update(opened.automation_id, changedFields(wanted, shown)));
  }

  return (
    <Dialog
      title={opened ? 'Edit automation' : 'New automation'}
      verb={opened ? 'Save' : 'Create'}
      isWide
      onSubmit={save}
      onClose={onClose}
    >
      <Field label="Name">
        <input name="label" defaultValue={opened?.label} required maxLength={200} />
      </Field>
      <Field label="Prompt">
        <textarea
          name="prompt"
          defaultValue={opened?.prompt}
          required
          rows={3}
          maxLength={100_000}
        />
      </Field>
      <When timing={timing} onChange={setTiming} />
      <Where automation={opened} />
      <ReportTo chat={opened?.reply_to} />
    </Dialog>
  );
}

function Where({ automation }: Pick<Props, 'automation'>) {
  const [thread, setThread] = useState(automation?.thread_id ?? '');
  const { data: threads = [] } = useQuery({
    queryKey: ['thread-choices'],
    queryFn: async () => (await gateway().threads.list({ order: 'activity' })).threads,
    refetchInterval: false,
  });
  const own = automation?.thread_id;
  return (
    <fieldset className="stack">
      <legend>Where</legend>
      <Field label="Thread">
        <select name="thread" value={thread} onChange={({ target }) => setThread(target.value)}>
          <option value="">A new one each time</option>
          {own && !threads.some(({ thread_id }) => thread_id === own) && (
            <option value={own}>The one that it has now</option>
          )}
          {threads.map(({ thread_id, title }) => (
            <option key={thread_id} value={thread_id}>
              {title ?? 'Untitled'}
            </option>
          ))}
        </select>
      </Field>
      {/* A thread has its own agent and folder. Disabled fields keep their text and are not sent. */}
      <fieldset className="stack" disabled={thread !== ''}>
        <div className="side-by-side">
          <AgentSelect initial={automation?.agent_id ?? undefined} />
          <Field label="Workspace">
            <input
              name="workspace"
              defaultValue={automation?.workspace_dir ?? ''}
              placeholder="Optional, such as ~/src/app"
            />
          </Field>
        </div>
        <label className="check">
          <input type="checkbox" name="worktree" defaultChecked={automation?.worktree} /> Each run
          in a new git worktree
        </label>
      </fieldset>
    </fieldset>
  );
}

function ReportTo({ chat }: { chat?: Automation['reply_to'] }) {
  const [account, setAccount] = useState(chat?.account ?? '');
  const { data } = useQuery({
    queryKey: ['chat-choices'],
    queryFn: () => Promise.all([gateway().channels.list(), gateway().channels.bindings()]),
    refetchInterval: false,
  });
  const configured = data?.[0].accounts.map(({ name }) => name) ?? [];
  const accounts = new Set([...(chat ? [chat.account] : []), ...configured]);
  const known = data?.[1].bindings.filter((one) => one.account === account) ?? [];
  if (accounts.size === 0) return null;
  return (
    <div className="side-by-side">
      <Field label="Report to">
        <select name="account" value={account} onChange={({ target }) => setAccount(target.value)}>
          <option value="">Its thread's chat, if any</option>
          {[...accounts].map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      </Field>
      {account && (
        <Field label="Chat">
          <input
            name="chat"
            list="chats"
            defaultValue={chat?.chat}
            placeholder="The only one that it knows"
          />
        </Field>
      )}
      <Suggestions id="chats" values={known.map((one) => one.chat)} />
    </div>
  );
}
