import { useQuery } from '@tanstack/react-query';
import { type ChangeEvent, useRef, useState } from 'react';
import type { SendMessage } from '../../../src/client/index.ts';
import { hrefOf } from '../lib/route.ts';
import { gateway } from '../lib/session.ts';
import { statusQuery } from '../lib/status.ts';
import { useTitle } from '../lib/title.ts';
import { AgentSelect } from '../ui/agent-select.tsx';
import { Field } from '../ui/controls.tsx';
import { Icon } from '../ui/icon.tsx';
import { Composer, NEW_THREAD } from './composer/composer.tsx';
import { send } from './composer/send.ts';
import { useUnsent } from './composer/unsent.ts';
import { ModelFields } from './model-fields.tsx';
import './new-thread.css';

export function NewThread() {
  const [{ options }, edit] = useUnsent(NEW_THREAD);
  const [firstAgent] = useState(options.agent);
  // If the first message is refused, the next try uses the thread that was made for it.
  const made = useRef<{ settings: string; threadId: string }>(undefined);
  const { data: status } = useQuery(statusQuery);
  const nodes = status?.nodes ?? [];
  const agentId = options.agent ?? status?.default_agent;
  const agent = status?.providers.find(({ agent_id }) => agent_id === agentId);
  useTitle('Threads');

  function keep({ currentTarget }: ChangeEvent<HTMLFormElement>) {
    const fields = [...new FormData(currentTarget)].map(([name, value]) => [name, String(value)]);
    edit(() => ({ options: Object.fromEntries(fields) }));
  }

  async function start(message: SendMessage, idempotencyKey: string) {
    const given = (name: string) => options[name]?.trim() || undefined;
    const body = {
      agent_id: given('agent'),
      model: given('model'),
      effort: given('effort'),
      workspace_dir: given('workspace'),
      node_id: given('node'),
      worktree: 'worktree' in options || undefined,
    };
    const settings = JSON.stringify(body);
    if (made.current?.settings !== settings) {
      made.current = { settings, threadId: (await gateway().threads.create(body)).thread_id };
    }
    await send(made.current.threadId, message, idempotencyKey);
  }

  return (
    <div className="new-thread">
      <div className="new-thread-options stack">
        <header className="actions">
          <a className="icon-button narrow-only" href={hrefOf('threads')} aria-label="All threads">
            <Icon name="back" />
          </a>
          <h1>New thread</h1>
        </header>
        <p className="muted">
          Each run gets an MCP endpoint of its own, so every tool call is checked against your rules
          and drawn on the run's timeline.
        </p>
        <form onChange={keep} onSubmit={(event) => event.preventDefault()}>
          <AgentSelect initial={firstAgent} />
          <p className="sandbox-note muted small">
            {agent && (agent.sandboxed ? 'Runs in a sandbox' : 'Runs without a sandbox')}
          </p>
          <Field label="Workspace">
            <input
              name="workspace"
              defaultValue={options.workspace}
              placeholder="Optional, such as ~/src/app"
            />
          </Field>
          <label className="check">
            <input type="checkbox" name="worktree" defaultChecked={'worktree' in options} /> In a
            new git worktree
          </label>
          <ModelFields model={options.model} effort={options.effort} />
          {nodes.length > 1 && (
            <Field label="Node">
              <select name="node" defaultValue={options.node}>
                <option value="">Let the gateway choose</option>
                {nodes.map(({ node_id }) => (
                  <option key={node_id}>{node_id}</option>
                ))}
              </select>
            </Field>
          )}
        </form>
      </div>
      <Composer onSend={start} />
    </div>
  );
}
