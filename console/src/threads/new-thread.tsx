import { useQuery } from '@tanstack/react-query';
import { useRef } from 'react';
import type { SendMessage } from '../../../src/client/index.ts';
import { hrefOf, useTitle } from '../lib/route.ts';
import { gateway } from '../lib/session.ts';
import { statusQuery } from '../lib/status.ts';
import { AgentSelect } from '../ui/agent-select.tsx';
import { Field } from '../ui/controls.tsx';
import { Icon } from '../ui/icon.tsx';
import { Composer } from './composer.tsx';
import { send } from './send.ts';

export function NewThread() {
  const options = useRef<HTMLFormElement>(null);
  // If the first message is refused, the next try uses the thread that was made for it.
  const made = useRef<{ settings: string; threadId: string }>(undefined);
  const nodes = useQuery(statusQuery).data?.nodes ?? [];
  useTitle('Threads');

  async function start(message: SendMessage, idempotencyKey: string) {
    const form = new FormData(options.current ?? undefined);
    const body = {
      agent_id: String(form.get('agent') ?? '') || undefined,
      workspace_dir: String(form.get('workspace')).trim() || undefined,
      node_id: String(form.get('node') ?? '') || undefined,
      worktree: form.has('worktree') || undefined,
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
        <form ref={options} onSubmit={(event) => event.preventDefault()}>
          <AgentSelect />
          <Field label="Workspace">
            <input name="workspace" placeholder="Optional, such as ~/src/app" />
          </Field>
          {nodes.length > 1 && (
            <Field label="Node">
              <select name="node">
                <option value="">Let the gateway choose</option>
                {nodes.map(({ node_id }) => (
                  <option key={node_id}>{node_id}</option>
                ))}
              </select>
            </Field>
          )}
          <label className="check">
            <input type="checkbox" name="worktree" /> In a new git worktree
          </label>
        </form>
      </div>
      <Composer draftKey="new-thread" onSend={start} />
    </div>
  );
}
