import { oneLine } from '../../base/text.ts';
import type { GaryxClient } from '../../client/index.ts';
import type { Home } from '../../config/home.ts';
import type { LiveConfig } from '../../config/live.ts';
import { VERSION } from '../../package.ts';
import type { McpServerDetails } from '../../protocol/mcp-servers.ts';
import { standaloneParts } from '../confinement.ts';
import { about, type Check } from './check.ts';

export async function checkServersThroughGateway(client: GaryxClient): Promise<Check[]> {
  const { mcp_servers } = await client.mcpServers.list();
  const checked = await Promise.all(mcp_servers.map(({ name }) => client.mcpServers.check(name)));
  const reviews = (await client.status()).changed_tools.map(({ server, count }) =>
    about(`mcp ${server}`).warning(
      `New or changed tools: ${count}.`,
      `Run \`garyx mcp review ${server}\`.`,
    ),
  );
  return [...checked.map(judge), ...reviews];
}

/** With the gateway down, connects to each server just as it would. */
export async function checkServersDirectly(home: Home, config: LiveConfig): Promise<Check[]> {
  const names = config.serverNames;
  if (names.length === 0) return [];

  const { UpstreamPool } = await import('../../mcp/upstream/pool.ts');
  const parts = standaloneParts(home, config, `http://127.0.0.1:${config.current.gateway.port}`);
  const pool = new UpstreamPool({ ...parts, version: VERSION });
  try {
    return await Promise.all(names.map(async (name) => judge(await pool.check(name))));
  } finally {
    await pool.close();
    await parts.supervisor.stopAll();
  }
}

function judge({ name, state, tool_count, last_error, stderr }: McpServerDetails): Check {
  const verdict = about(`mcp ${name}`);
  switch (state) {
    case 'disabled':
      return verdict.skipped('Disabled.');
    case 'direct':
      return verdict.skipped("Direct: the agent's CLI connects to it.");
    case 'needs_login':
      return verdict.failed('It needs a login.', `Run \`garyx mcp login ${name}\`.`);
    case 'starting':
      return verdict.warning('It is still starting.', 'It may be downloading. Try again soon.');
    case 'failed':
      return verdict.failed(
        [last_error, stderr && `It wrote: ${oneLine(stderr.slice(-300), 300)}`]
          .filter(Boolean)
          .join('\n'),
        `Correct mcp_servers.${name} in the config, or run \`garyx mcp remove ${name}\`.`,
      );
    default:
      return verdict.ok(`${tool_count} tool${tool_count === 1 ? '' : 's'}`);
  }
}
