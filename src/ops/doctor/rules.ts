import type { Config } from '../../config/schema/config.ts';
import { ruleOn } from '../../core/tools/policy.ts';
import { about, type Check } from './check.ts';

/** `permission_mode` binds the CLI's own tools, which people expect of their servers' tools too. */
export function checkReadOnlyAgents(config: Config): Check[] {
  return Object.entries(config.agents).flatMap(([id, { permission_mode, mcp_servers }]) => {
    // No tool has this name, so only a rule for all that write can hold for it.
    const mayWrite = (server: string) =>
      ruleOn(config, id, { server, tool: '' }).verdict === 'allow';
    const open = Object.entries(config.mcp_servers)
      .filter(
        ([name, { enabled, direct }]) =>
          enabled && !direct && (mcp_servers?.includes(name) ?? true),
      )
      .map(([name]) => name)
      .filter(mayWrite);
    if (permission_mode !== 'read_only' || open.length === 0) return [];
    return about(`rules ${id}`).warning(
      `It is read_only, but may call the tools of ${open.join(', ')} that write.`,
      `Add "*": { "rule": "ask", "read_only": false } to agents.${id}.tools.`,
    );
  });
}
