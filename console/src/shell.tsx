import { useQuery } from '@tanstack/react-query';
import { type ComponentType, useEffect, useRef, useState } from 'react';
import { Approvals } from './approvals/approvals.tsx';
import { Audit } from './audit/audit.tsx';
import { Channels } from './channels/channels.tsx';
import { Gateway } from './gateway/gateway.tsx';
import { useLiveLists } from './lib/live.ts';
import { useSteadyError } from './lib/query.ts';
import { hrefOf, useRoute } from './lib/route.ts';
import { statusQuery } from './lib/status.ts';
import { waitingCount } from './lib/title.ts';
import logo from './logo.svg';
import { useNeeds } from './overview/needs.ts';
import { Overview } from './overview/overview.tsx';
import { Schedule } from './schedule/schedule.tsx';
import { Servers } from './servers/servers.tsx';
import { Threads } from './threads/threads.tsx';
import { Icon, type IconName } from './ui/icon.tsx';
import { Page } from './ui/page.tsx';
import { Boundary } from './ui/states.tsx';
import { Usage } from './usage/usage.tsx';
import './shell.css';

/** A phone's bar has room for this many. The rest are behind "More". */
const IN_BAR = 4;

const VIEWS: { label: string; icon: IconName; View: ComponentType<{ route: string[] }> }[] = [
  { label: 'Overview', icon: 'sun', View: Overview },
  { label: 'Threads', icon: 'chat', View: Threads },
  { label: 'Approvals', icon: 'shield', View: Approvals },
  { label: 'Schedule', icon: 'clock', View: Schedule },
  { label: 'Servers', icon: 'server', View: Servers },
  { label: 'Audit', icon: 'list', View: Audit },
  { label: 'Usage', icon: 'chart', View: Usage },
  { label: 'Channels', icon: 'plane', View: Channels },
  { label: 'Gateway', icon: 'sliders', View: Gateway },
];

export function Shell() {
  const [name = 'overview', ...route] = useRoute();
  const current = VIEWS.find(({ label }) => label.toLowerCase() === name);
  const View = current?.View ?? NotFound;
  const main = useRef<HTMLElement>(null);
  const [showsAll, setShowsAll] = useState(false);
  const status = useQuery(statusQuery);
  const isOffline = Boolean(useSteadyError(status));
  const { needs = [] } = useNeeds();
  useLiveLists();
  useEffect(() => {
    waitingCount.set(needs.length);
    return () => waitingCount.set(0);
  }, [needs.length]);

  const links = VIEWS.map(({ label, icon }) => {
    const view = label.toLowerCase();
    const count = needs.filter((need) => view === 'overview' || need.view === view).length;
    return (
      <a
        key={label}
        href={hrefOf(view)}
        aria-current={view === name && 'page'}
        onClick={() => setShowsAll(false)}
      >
        <Icon name={icon} />
        <span>{label}</span>
        {count > 0 && <span className="count">{count}</span>}
      </a>
    );
  });

  return (
    <div className="shell">
      <nav className="nav" aria-label="Main">
        <button type="button" className="button skip" onClick={() => main.current?.focus()}>
          Skip to content
        </button>
        <div className="brand">
          <img src={logo} alt="" width={24} height={24} /> Garyx
        </div>
        {links.slice(0, IN_BAR)}
        <button
          type="button"
          className="more"
          aria-expanded={showsAll}
          onClick={() => setShowsAll(!showsAll)}
        >
          <Icon name="more" />
          <span>More</span>
        </button>
        {links.slice(IN_BAR)}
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
