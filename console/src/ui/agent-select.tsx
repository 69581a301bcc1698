import { useQuery } from '@tanstack/react-query';
import { statusQuery } from '../lib/status.ts';
import { Field } from './controls.tsx';

/** A form's `agent` field. It starts at `initial`, or else at the default agent. */
export function AgentSelect({ initial }: { initial?: string }) {
  const { data: status } = useQuery(statusQuery);
  const chosen = initial ?? status?.default_agent;
  const agents = status?.providers ?? [];
  return (
    <Field label="Agent">
      <select key={`${chosen} ${agents.length}`} name="agent" defaultValue={chosen}>
        {!agents.some(({ agent_id }) => agent_id === chosen) && <option>{chosen}</option>}
        {agents.map(({ agent_id, installed }) => (
          <option key={agent_id} value={agent_id}>
            {installed ? agent_id : `${agent_id} (not installed)`}
          </option>
        ))}
      </select>
    </Field>
  );
}
