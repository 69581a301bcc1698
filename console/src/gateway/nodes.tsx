import type { GatewayStatus } from '../../../src/client/index.ts';
import { Badge } from '../ui/badge.tsx';
import { Section, Table } from '../ui/page.tsx';

/** A team's machines. Outside a team there are none. */
export function Nodes({ status }: { status: GatewayStatus }) {
  if (status.nodes.length === 0) return null;
  return (
    <Section title="Nodes">
      <Table label="Nodes" columns={['Node', 'State', 'Running', 'Version', 'Agents']}>
        {status.nodes.map((node) => (
          <tr key={node.node_id}>
            <td className="clip">
              <strong>{node.node_id}</strong>
              {node.node_id === status.node_id && <span className="muted"> (this one)</span>}
            </td>
            <td>
              <Badge state={node.state === 'up' && node.draining ? 'draining' : node.state} />
            </td>
            <td className="clip">{`${node.running} of ${node.max_concurrent_runs}`}</td>
            <td>{node.version}</td>
            <td className="prose">{node.agents.join(', ')}</td>
          </tr>
        ))}
      </Table>
    </Section>
  );
}
