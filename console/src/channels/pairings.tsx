import { useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { revealHidden } from '../../../src/base/text.ts';
import type { Pairing } from '../../../src/protocol/channels.ts';
import { gateway } from '../lib/session.ts';
import { Badge } from '../ui/badge.tsx';
import { Button } from '../ui/controls.tsx';
import { Confirm, Dialog } from '../ui/dialog.tsx';
import { Facts, Section } from '../ui/page.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { Steady } from '../ui/steady.tsx';
import { Countdown } from '../ui/time.tsx';

export function Pairings() {
  const query = useQuery({
    queryKey: ['pairings'],
    queryFn: () => gateway().channels.pairings({ status: 'any' }),
  });
  return (
    <Section title="Pairing">
      <Loaded query={query}>
        {({ pairings }) =>
          pairings.length > 0 ? (
            <Steady items={pairings} keyOf={({ account, sender }) => `${account} ${sender}`}>
              {(rows) =>
                rows.map(({ key, item, isGone }) => (
                  <Sender key={key} pairing={item} isGone={isGone} />
                ))
              }
            </Steady>
          ) : (
            <Empty icon="shield" title="Nobody has asked for access">
              A stranger who writes to a bot is given a code, and waits here until you approve it.
            </Empty>
          )
        }
      </Loaded>
    </Section>
  );
}

function Sender({ pairing, isGone }: { pairing: Pairing; isGone: boolean }) {
  const { account, sender, status, code, owner, expires_at } = pairing;
  const [isApproving, setApproving] = useState(false);
  const name = revealHidden(pairing.sender_name);
  const isPending = status === 'pending';
  const removal = isPending ? 'Refuse' : 'Revoke';

  return (
    <article className="card heading" inert={isGone}>
      <div>
        <div className="actions">
          <h3>{name}</h3>
          <Badge state={status} />
          {isPending && <code>{code}</code>}
        </div>
        <Facts>
          {`${sender} on ${account}`}
          {owner && 'Owner'}
          {expires_at && (
            <>
              Expires <Countdown to={expires_at} />
            </>
          )}
        </Facts>
      </div>
      <div className="actions">
        {isPending && (
          <Button kind="primary" onClick={() => setApproving(true)}>
            Approve…
          </Button>
        )}
        <Confirm
          label={removal}
          title={`${removal} access for ${name}?`}
          verb={removal}
          onSubmit={() => gateway().channels.unpair(account, sender)}
        >
          <p>Their messages on {account} will not reach your agents.</p>
        </Confirm>
      </div>
      {isApproving && (
        <Dialog
          title={`Let ${name} use your agents?`}
          verb="Approve"
          onSubmit={(field) => gateway().channels.pair({ code, owner: field('owner') !== '' })}
          onClose={() => setApproving(false)}
        >
          <p>
            Anybody can choose that name. Check that the person you mean was given the code{' '}
            <code>{code}</code>.
          </p>
          <label className="check">
            <input type="checkbox" name="owner" /> As an owner, who may list and join every thread
          </label>
        </Dialog>
      )}
    </article>
  );
}
