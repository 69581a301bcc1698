import { useMutation, useQuery } from '@tanstack/react-query';
import { oneLine, revealHidden } from '../../../src/base/text.ts';
import type { McpServerDetails } from '../../../src/client/index.ts';
import { rulesInWords } from '../../../src/protocol/words/rules.ts';
import { plural } from '../lib/format.ts';
import { mutateUnlessPending } from '../lib/query.ts';
import { hrefOf, withParams } from '../lib/route.ts';
import { gateway } from '../lib/session.ts';
import { Badge } from '../ui/badge.tsx';
import { CodeBlock } from '../ui/code.tsx';
import { Button } from '../ui/controls.tsx';
import { Facts, Page, Section, Table } from '../ui/page.tsx';
import { Empty, Loaded, Problem, Warning } from '../ui/states.tsx';
import { Steady } from '../ui/steady.tsx';
import { Login, ReturnedLogin } from './login.tsx';
import { serversQuery } from './query.ts';
import { Review } from './review.tsx';

export function Servers() {
  const query = useQuery(serversQuery);
  return (
    <Page
      title="MCP servers"
      summary="Agents reach these through the gateway, which holds their secrets and applies your rules."
    >
      <ReturnedLogin />
      <Section title="Your servers">
        <Loaded query={query}>
          {({ mcp_servers }) =>
            mcp_servers.length > 0 ? (
              <Steady items={mcp_servers} keyOf={({ name }) => name}>
                {(rows) =>
                  rows.map(({ key, item, isGone }) => (
                    <ServerCard key={key} server={item} isGone={isGone} />
                  ))
                }
              </Steady>
            ) : (
              <Empty icon="server" title="No servers yet">
                Bring in the ones that your other clients use with <code>garyx mcp import</code>, or
                add one with <code>garyx mcp add</code>.
              </Empty>
            )
          }
        </Loaded>
      </Section>
    </Page>
  );
}

function ServerCard({ server, isGone }: { server: McpServerDetails; isGone: boolean }) {
  const { name, state, transport, scope, connections, tool_count, tools, last_error, stderr } =
    server;
  const check = useMutation({ mutationFn: () => gateway().mcpServers.check(name) });
  const countOf = (rule: string) => tools.filter((tool) => tool.rule === rule).length;

  return (
    <article className="card stack" inert={isGone}>
      <header className="heading">
        <div>
          <div className="actions">
            <h3>{name}</h3>
            <Badge state={state}>
              {state === 'idle' && tool_count === null ? 'Not tried yet' : undefined}
            </Badge>
          </div>
          <Facts>
            {transport?.replace('_', ' ')}
            {scope && `${scope} scope`}
            {tool_count !== null && plural(tool_count, 'tool')}
            {countOf('ask') > 0 && `${countOf('ask')} on approval`}
            {countOf('deny') > 0 && `${countOf('deny')} denied`}
            {connections > 0 && plural(connections, 'connection')}
            {server.logged_in && state !== 'needs_login' && 'logged in'}
            <a href={withParams(hrefOf('audit'), { server: name })}>Calls</a>
          </Facts>
        </div>
        {state !== 'disabled' && state !== 'direct' && (
          <div className="actions beside">
            <Login server={server} />
            <Button aria-busy={check.isPending} onClick={() => mutateUnlessPending(check)}>
              {check.isPending ? 'Checking…' : 'Check'}
            </Button>
          </div>
        )}
      </header>
      <Problem message={check.error?.message} />
      {state === 'direct' && (
        <Warning>
          Agents connect to it themselves: no rules, no audit, and they see its secrets.
        </Warning>
      )}
      <Review server={name} />
      {last_error && state !== 'needs_login' && (
        <Warning tone={state === 'failed' ? 'bad' : 'warning'}>Last error: {last_error}</Warning>
      )}
      {stderr && <CodeBlock label="What it last wrote to stderr" text={stderr} />}
      <Rules server={server} />
      {(tools.length > 0 || server.tool_changes.length > 0) && <Tools server={server} />}
    </article>
  );
}

function Rules({ server }: { server: McpServerDetails }) {
  const rules = rulesInWords(server);
  if (rules.length === 0) return null;
  return (
    <Table label={`Rules for ${server.name}`} columns={['For', 'Rule']}>
      {rules.map(([who, rule]) => (
        <tr key={`${who} ${rule}`}>
          <td className="clip">{who}</td>
          <td className="prose">{rule}</td>
        </tr>
      ))}
    </Table>
  );
}

function Tools({ server: { name, tools, tool_changes } }: { server: McpServerDetails }) {
  return (
    <details>
      <summary>Tools and rules</summary>
      <div className="stack">
        <Table label={`Tools of ${name}`} columns={['Tool', 'Rule', 'Description']}>
          {tools.map((tool) => (
            <tr key={tool.name}>
              <td className="mono name">{revealHidden(tool.name)}</td>
              <td>
                <Badge state={tool.rule} />
              </td>
              <td className="prose">
                <Facts>
                  {tool.description && oneLine(tool.description, 240)}
                  {tool.read_only && 'Read-only'}
                  {tool.alias !== tool.name && `Agents see it as ${tool.alias}`}
                </Facts>
              </td>
            </tr>
          ))}
        </Table>
        {tool_changes.map(({ tool, change, reason }) => (
          <p key={`${tool} ${change} ${reason}`} className="muted small">
            <code>{revealHidden(tool)}</code> was {change}: {reason}
          </p>
        ))}
      </div>
    </details>
  );
}
