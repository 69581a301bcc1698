import { useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import type { Automation } from '../../../src/client/index.ts';
import { usePagedList } from '../lib/query.ts';
import { useParams } from '../lib/route.ts';
import { gateway } from '../lib/session.ts';
import { CodeBlock } from '../ui/code.tsx';
import { Button } from '../ui/controls.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Icon } from '../ui/icon.tsx';
import { Section } from '../ui/page.tsx';
import { Empty, Problem } from '../ui/states.tsx';
import { LiveList } from '../ui/steady.tsx';
import { AutomationCard } from './card.tsx';
import { AutomationForm } from './form.tsx';
import './schedule.css';

export function Automations() {
  // The one being edited is in the address, so that a run can link to what started it.
  const [{ edit }, setParams] = useParams();
  const [isCreating, setCreating] = useState(false);
  const [webhook, setWebhook] = useState<Automation['webhook']>();
  const list = usePagedList({
    queryKey: ['automations'],
    fetchPage: (cursor) => gateway().automations.list({ limit: 50, cursor }),
    itemsOf: (page) => page.automations,
  });
  const edited = useQuery({
    queryKey: ['automation', edit],
    queryFn: () => gateway().automations.get(edit ?? ''),
    enabled: Boolean(edit),
    refetchInterval: false,
  });
  const reveal = (saved: Automation) => setWebhook(saved.webhook);
  const empty = (
    <Empty icon="clock" title="No automations">
      An automation gives an agent the same prompt on a schedule, on a webhook, or when a tool's
      result changes.
    </Empty>
  );
  const add = (
    <Button onClick={() => setCreating(true)}>
      <Icon name="plus" /> New automation
    </Button>
  );

  return (
    <Section title="Automations" actions={add}>
      <Problem message={edited.error?.message} />
      <LiveList list={list} empty={empty} keyOf={(one) => one.automation_id}>
        {(rows) =>
          rows.map(({ key, item, isGone }) => (
            <AutomationCard
              key={key}
              automation={item}
              isGone={isGone}
              onEdit={() => setParams({ edit: key })}
              onNewSecret={reveal}
            />
          ))
        }
      </LiveList>
      {isCreating && <AutomationForm onSaved={reveal} onClose={() => setCreating(false)} />}
      {edited.data && (
        <AutomationForm
          key={edit}
          automation={edited.data}
          onSaved={reveal}
          onClose={() => setParams({ edit: undefined })}
        />
      )}
      {webhook?.secret && (
        <Dialog title="Its webhook" onClose={() => setWebhook(undefined)}>
          <p>
            The secret is shown this once. Send it as a bearer token, or give it to GitHub as the
            webhook's secret.
          </p>
          <CodeBlock label="Address" text={webhook.url} />
          <CodeBlock label="Secret" text={webhook.secret} />
        </Dialog>
      )}
    </Section>
  );
}
