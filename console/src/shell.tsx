import { useQuery } from '@tanstack/react-query';
import { type ComponentType, useRef } from 'react';
import { Approvals } from './approvals/approvals.tsx';
import { waitingQuery } from './approvals/card.tsx';
import { Channels } from './channels/channels.tsx';
import { Gateway } from './gateway/gateway.tsx';
import { useLiveLists } from './lib/live.ts';
import { useSteadyError } from './lib/query.ts';
import { hrefOf, useRoute } from './lib/route.ts';
import { statusQuery } from './lib/status.ts';
import logo from './logo.svg';
import { Schedule } from './schedule/schedule.tsx';
import { Servers } from './servers/servers.tsx';
import { Threads } from './threads/threads.tsx';
import { Icon, type IconName } from './ui/icon.tsx';
import { Page } from './ui/page.tsx';
import { Boundary } from './ui/states.tsx';
import { Usage } from './usage/usage.tsx';
import './shell.css';

const VIEWS: { label: string; icon: IconName; View: ComponentType<{ route: string[] }> }[] = [
  { label: 'Threads', icon: 'chat', View: Threads },
  { label: 'Approvals', icon: 'shield', View: Approvals },
  { label: 'Schedule', icon: 'clock', View: Schedule },
  { label: 'Servers', icon: 'server', View: Servers },
  { label: 'Usage', icon: 'chart', View: Usage },
  { label: 'Channels', icon: 'plane', View: Channels },
  { label: 'Gateway', icon: 'sliders', View: Gateway },
];

export function Shell() {
  const [name = 'threads', ...route] = useRoute();
  const current = VIEWS.find(({ label }) => label.toLowerCase() === name);
  const View = current?.View ?? NotFound;
  const main = useRef<HTMLElement>(null);
  useLiveLists();
  const status = useQuery(statusQuery);
  const isOffline = Boolean(useSteadyError(status));
  const pending = useQuery(waitingQuery);

  const needsAttention: Record<string, number | undefined> = {
    Approvals: pending.data?.length,
    Servers: status.data?.mcp_servers.filter(({ state }) => /^(failed|needs_login)$/.test(state))
      .length,
    Channels: status.data?.channels.filter(({ state }) => state === 'failed').length,
    Gateway: status.data?.config.error ? 1 : 0,
  };

  return (
    <div className="shell">
      <nav className="nav" aria-label="Main">
        <button type="button" className="button skip" onClick={() => main.current?.focus()}>
          Skip to content
        </button>
        <div className="brand">
          <img src={logo} alt="" width={24} height={24} /> Garyx
        </div>
        {VIEWS.map(({ label, icon }) => (
          <a
            key={label}
            href={hrefOf(label.toLowerCase())}
            aria-current={label === current?.label && 'page'}
          >
            <Icon name={icon} />
            <span>{label}</span>
            {Boolean(needsAttention[label]) && (
              <span className="count">{needsAttention[label]}</span>
            )}
          </a>
        ))}
        {status.data && (
          <p className="connection" data-tone={isOffline ? 'bad' : 'good'}>
            {isOffline ? 'Offline' : `Connected · v${status.data.version}`}
          </p>
        )}
      </nav>
      <main ref={main} tabIndex={-1}>
        {isOffline && (
          <p className="banner" data-tone="bad" role="alert">
            Reconnecting. The gateway is not answering, so this page may be out of date.
          </p>
        )}
        <Boundary key={name}>
          <View route={route} />
        </Boundary>
      </main>
    </div>
  );
}

function NotFound() {
  return (
    <Page title="No such page" summary="The address may be mistyped, or from another release.">
      <a href={hrefOf('threads')}>Go to the threads</a>
    </Page>
  );
}
