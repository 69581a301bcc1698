import { useMutation, useQuery } from '@tanstack/react-query';
import { formatDuration } from '../../../src/base/text.ts';
import type { GatewayStatus } from '../../../src/client/index.ts';
import { formatTime } from '../lib/format.ts';
import { mutateUnlessPending } from '../lib/query.ts';
import { gateway, signOut } from '../lib/session.ts';
import { statusQuery } from '../lib/status.ts';
import { useStore } from '../lib/store.ts';
import { applyTheme, theme } from '../lib/theme.ts';
import { Badge } from '../ui/badge.tsx';
import { CodeBlock } from '../ui/code.tsx';
import { Button, Choice } from '../ui/controls.tsx';
import { Page, Section, Stat, Table } from '../ui/page.tsx';
import { Loaded, Problem, Warning } from '../ui/states.tsx';
import { Nodes } from './nodes.tsx';

const THEMES: Record<string, string> = { system: 'System', light: 'Light', dark: 'Dark' };

export function Gateway() {
  const query = useQuery(statusQuery);
  return (
    <Page title="Gateway" summary="Its agents and its config, and this browser's session.">
      <Loaded query={query}>
        {(status) => (
          <>
            <dl className="stats">
              <Stat label="Version" value={status.version} />
              <Stat label="Up for" value={formatDuration(status.uptime_seconds * 1000)} />
              <Stat label="Threads" value={status.threads.total} />
              <Stat label="Running now" value={status.threads.active} />
            </dl>
            <Nodes status={status} />
            <Agents status={status} />
            <Config config={status.config} />
          </>
        )}
      </Loaded>
      <Browser />
    </Page>
  );
}

function Agents({ status }: { status: GatewayStatus }) {
  return (
    <Section title="Agents">
      <Table label="Agents" columns={['Agent', 'State', 'Sandbox', 'Provider']}>
        {status.providers.map(({ agent_id, provider_type, installed, sandboxed }) => (
          <tr key={agent_id}>
            <td>
              <strong>{agent_id}</strong>
              {agent_id === status.default_agent && <span className="muted"> (default)</span>}
            </td>
            <td>
              <Badge state={installed ? 'installed' : 'not_installed'} />
            </td>
            <td>{sandboxed ? 'On' : 'Off'}</td>
            <td className="mono muted">{provider_type}</td>
          </tr>
        ))}
      </Table>
    </Section>
  );
}

function Config({ config: { path, error, warnings } }: Pick<GatewayStatus, 'config'>) {
  const reload = useMutation({ mutationFn: () => gateway().reloadConfig() });
  return (
    <Section title="Config">
      <div className="card stack">
        <div className="heading">
          <div className="actions">
            <span className="mono small verbatim">{path}</span>
            <Badge state={error ? 'error' : 'ok'}>{error ? 'Not in use' : 'In use'}</Badge>
          </div>
          <Button aria-busy={reload.isPending} onClick={() => mutateUnlessPending(reload)}>
            Reload
          </Button>
        </div>
        {/* A reload that fails shows in the status, which also knows when the file is mended. */}
        <Problem message={error && `${error}\nThe last good config stays in use.`} />
        {warnings.map((warning) => (
          <Warning key={warning}>{warning}</Warning>
        ))}
      </div>
    </Section>
  );
}

function Browser() {
  const chosen = useStore(theme);
  const linking = useMutation({ mutationFn: () => gateway().sessions.link() });
  const link = linking.data;
  return (
    <Section title="This browser">
      <div className="card stack">
        <div className="heading">
          <div>
            <Choice label="Theme" options={THEMES} value={chosen} onChange={applyTheme} />
          </div>
          <div className="actions">
            <Button onClick={() => mutateUnlessPending(linking)}>Sign in another browser</Button>
            <Button onClick={signOut}>Sign out</Button>
          </div>
        </div>
        {link && (
          <CodeBlock label={`Works once, until ${formatTime(link.expires_at)}`} text={link.url} />
        )}
        <Problem message={linking.error?.message} />
      </div>
    </Section>
  );
}
