// An OAuth login leaves the console for the server's own page, which sends the browser back here.
import { useMutation } from '@tanstack/react-query';
import { useEffect, useState } from 'react';
import type { McpServerDetails } from '../../../src/client/index.ts';
import { mutateUnlessPending } from '../lib/query.ts';
import { hrefOf } from '../lib/route.ts';
import { GATEWAY_URL, gateway } from '../lib/session.ts';
import { recall, remember } from '../lib/storage.ts';
import { Button, Field } from '../ui/controls.tsx';
import { Confirm, Dialog } from '../ui/dialog.tsx';
import { Icon } from '../ui/icon.tsx';
import { Problem } from '../ui/states.tsx';

let returned: { name: string; callback_url: string } | undefined;

/** Call it before the first render. It takes a login's code out of the address and the history. */
export function catchReturningLogin(): void {
  const name = recall('sessionStorage', 'login');
  if (!name || !new URLSearchParams(location.search).has('state')) return;
  returned = { name, callback_url: location.href };
  remember('sessionStorage', 'login', undefined);
  history.replaceState(null, '', GATEWAY_URL + hrefOf('servers'));
}

export function ReturnedLogin() {
  const { mutate, data, error } = useMutation({
    mutationFn: ({ name, callback_url }: NonNullable<typeof returned>) =>
      gateway().mcpServers.finishLogin(name, { callback_url }),
  });
  useEffect(() => {
    if (returned) mutate(returned);
    returned = undefined;
  }, [mutate]);
  if (!data) return <Problem message={error?.message} />;
  return (
    <p className="callout" data-tone="good" role="status">
      <Icon name="check" /> The login to {data.name} is done.
    </p>
  );
}

export function Login({ server: { name, state, logged_in } }: { server: McpServerDetails }) {
  const { mcpServers } = gateway();
  const [elsewhere, setElsewhere] = useState<string>();
  const beginning = useMutation({
    mutationFn: async () => {
      const begun = await mcpServers.beginLogin(name, { redirect_uri: GATEWAY_URL });
      const url = new URL(begun.authorization_url);
      if (!/^https?:$/.test(url.protocol)) throw new Error('Its login page is no web address.');
      // The server's `oauth.redirect_uri` takes the place of ours.
      if (url.searchParams.get('redirect_uri') !== GATEWAY_URL) return setElsewhere(url.href);
      remember('sessionStorage', 'login', name);
      location.assign(url);
    },
  });

  return (
    <>
      <Problem message={beginning.error?.message} />
      {state === 'needs_login' && (
        <Button
          kind="primary"
          aria-busy={beginning.isPending}
          onClick={() => mutateUnlessPending(beginning)}
        >
          Log in
        </Button>
      )}
      {state !== 'needs_login' && logged_in && (
        <Confirm
          label="Log out"
          title={`Log out of ${name}?`}
          verb="Log out"
          onSubmit={() => mcpServers.logout(name).then(() => mcpServers.check(name))}
        >
          <p>Agents go without its tools until somebody logs in again.</p>
        </Confirm>
      )}
      {elsewhere && (
        <Dialog
          title={`Log in to ${name}`}
          verb="Finish"
          onSubmit={(field) => mcpServers.finishLogin(name, { callback_url: field('address') })}
          onClose={() => setElsewhere(undefined)}
        >
          <p>
            This server sends you back to a fixed address, which may not load. Log in, then copy
            that address from the browser's bar.
          </p>
          <a className="button" href={elsewhere} target="_blank" rel="noreferrer">
            Open the login page
          </a>
          <Field label="The address that you were sent to">
            <input name="address" type="url" autoComplete="off" required />
          </Field>
        </Dialog>
      )}
    </>
  );
}
