import { useQuery } from '@tanstack/react-query';
import type { ChannelAccount, Delivery } from '../../../src/protocol/channels.ts';
import { platformTitles } from '../../../src/protocol/platforms.ts';
import { plural } from '../lib/format.ts';
import { usePagedList } from '../lib/query.ts';
import { gateway } from '../lib/session.ts';
import { ThreadLink } from '../threads/link.tsx';
import { Badge } from '../ui/badge.tsx';
import { Facts, Page, Section, Table } from '../ui/page.tsx';
import { Empty, Loaded, Warning } from '../ui/states.tsx';
import { LiveList } from '../ui/steady.tsx';
import { Ago } from '../ui/time.tsx';
import { Pairings } from './pairings.tsx';

export function Channels() {
  const query = useQuery({ queryKey: ['channels'], queryFn: () => gateway().channels.list() });
  return (
    <Page
      title="Channels"
      summary="The chat accounts that reach your agents, and who may use them."
    >
      <Loaded query={query}>
        {({ accounts }) => (
          <>
            <Section title="Accounts">
              {accounts.length === 0 && (
                <Empty icon="plane" title="No chat accounts">
                  Connect a {platformTitles('or')} bot with <code>garyx channels add</code>.
                </Empty>
              )}
              {accounts.map((account) => (
                <Account key={account.name} account={account} />
              ))}
            </Section>
            {accounts.length > 0 && (
              <>
                <Pairings />
                <Chats />
                <Outbox />
              </>
            )}
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Account({
  account: { name, state, bot, unsent, last_error, listed_senders },
}: {
  account: ChannelAccount;
}) {
  return (
    <article className="card stack">
      <header className="heading">
        <div className="actions">
          <h3>{name}</h3>
          <Badge state={state} />
        </div>
        <Facts>
          {bot}
          {unsent > 0 && `${plural(unsent, 'message')} unsent`}
        </Facts>
      </header>
      {last_error && <Warning tone={state === 'failed' ? 'bad' : 'warning'}>{last_error}</Warning>}
      {listed_senders.length > 0 && (
        <p className="muted small verbatim">
          Let in by the config:{' '}
          {listed_senders
            .map(({ sender, owner }) => (owner ? `${sender} (owner)` : sender))
            .join(', ')}
        </p>
      )}
    </article>
  );
}

function Chats() {
  const list = usePagedList({
    queryKey: ['chats'],
    fetchPage: (cursor) => gateway().channels.bindings({ limit: 10, cursor }),
    itemsOf: (page) => page.bindings,
  });
  const empty = <p className="muted">No chat has a thread yet.</p>;
  return (
    <Section title="Chats">
      <LiveList list={list} empty={empty} keyOf={({ account, chat }) => `${account} ${chat}`}>
        {(rows) => (
          <Table label="Chats" columns={['Thread', 'Account', 'Chat']}>
            {rows.map(({ key, item: { account, chat, thread_id } }) => (
              <tr key={key}>
                <td className="clip">
                  <ThreadLink id={thread_id} />
                </td>
                <td className="clip">{account}</td>
                <td className="mono clip">{chat}</td>
              </tr>
            ))}
          </Table>
        )}
      </LiveList>
    </Section>
  );
}

function Outbox() {
  const list = usePagedList({
    queryKey: ['outbox'],
    fetchPage: (cursor) => gateway().channels.deliveries({ limit: 10, cursor }),
    itemsOf: (page) => page.deliveries,
  });
  const empty = <p className="muted">Nothing has been sent yet.</p>;
  return (
    <Section title="Outbox">
      <LiveList list={list} empty={empty} keyOf={(delivery) => delivery.delivery_id}>
        {(rows) => (
          <Table label="Outbox" columns={['State', 'Message', 'To', 'When']}>
            {rows.map(({ key, item }) => (
              <DeliveryRow key={key} delivery={item} />
            ))}
          </Table>
        )}
      </LiveList>
    </Section>
  );
}

function DeliveryRow({ delivery }: { delivery: Delivery }) {
  const { status, summary, error, account, chat, created_at } = delivery;
  return (
    <tr>
      <td>
        <Badge state={status} />
      </td>
      <td className="prose">
        <Facts>
          {summary}
          {error}
        </Facts>
      </td>
      <td className="clip">{`${chat} on ${account}`}</td>
      <td>
        <Ago at={created_at} />
      </td>
    </tr>
  );
}
