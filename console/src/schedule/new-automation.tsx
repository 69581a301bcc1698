import { type ComponentProps, useState } from 'react';
import type { Schedule } from '../../../src/client/index.ts';
import { gateway } from '../lib/session.ts';
import { AgentSelect } from '../ui/agent-select.tsx';
import { Button, Choice, Dialog, Field } from '../ui/controls.tsx';
import { Icon } from '../ui/icon.tsx';

const TIME_ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;
const KINDS = { daily: 'Daily', interval: 'Interval', cron: 'Cron', once: 'Once' };

type Kind = Exclude<Schedule['kind'], 'webhook' | 'watch'>;

interface Form {
  label: string;
  input: ComponentProps<'input'>;
  read(value: string): Schedule;
}

const FORMS: Record<Kind, Form> = {
  daily: {
    label: `Time, in ${TIME_ZONE}`,
    input: { type: 'time', defaultValue: '09:00' },
    read: (time) => ({ kind: 'daily', time }),
  },
  interval: {
    label: 'Hours between runs',
    input: { type: 'number', step: 'any', min: 0, defaultValue: 6 },
    read: (hours) => ({ kind: 'interval', every_hours: Number(hours) }),
  },
  cron: {
    label: `Expression, in ${TIME_ZONE}`,
    input: { placeholder: '30 8 * * 1-5' },
    read: (expression) => ({ kind: 'cron', expression }),
  },
  once: {
    label: `Date and time, in ${TIME_ZONE}`,
    input: { type: 'datetime-local' },
    read: (at) => ({ kind: 'once', at }),
  },
};

export function NewAutomation() {
  const [isOpen, setOpen] = useState(false);
  const [kind, setKind] = useState<Kind>('daily');
  const { label, input, read } = FORMS[kind];

  const create = (field: (name: string) => string) =>
    gateway().automations.create({
      label: field('label'),
      prompt: field('prompt'),
      agent_id: field('agent') || undefined,
      workspace_dir: field('workspace') || undefined,
      worktree: field('worktree') !== '',
      schedule: read(field('when')),
      timezone: TIME_ZONE,
    });

  return (
    <>
      <Button onClick={() => setOpen(true)}>
        <Icon name="plus" /> New automation
      </Button>
      {isOpen && (
        <Dialog
          title="New automation"
          verb="Create"
          onSubmit={create}
          onClose={() => setOpen(false)}
        >
          <Field label="Name">
            <input name="label" required maxLength={200} />
          </Field>
          <Field label="Prompt">
            <textarea name="prompt" required rows={3} />
          </Field>
          <AgentSelect />
          <Field label="Workspace">
            <input name="workspace" placeholder="Optional, such as ~/src/app" />
          </Field>
          <label className="check">
            <input type="checkbox" name="worktree" /> Each run in a new git worktree
          </label>
          <div>
            <Choice label="Kind of schedule" options={KINDS} value={kind} onChange={setKind} />
          </div>
          <Field label={label}>
            <input key={kind} name="when" required {...input} />
          </Field>
        </Dialog>
      )}
    </>
  );
}
