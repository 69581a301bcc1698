// Gemini CLI allows MCP servers by name. Allowing one of ours would also start the user's own of
// that name, and theirs being disabled would disable ours. So a name that is taken gets a suffix.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import { objectOr } from '../../../base/json.ts';
import { peekAt } from '../../../config/file.ts';
import { geminiPlaces } from '../../../config/logins/gemini.ts';
import type { SessionSpec } from '../../../core/agents/provider.ts';
import type { Dialect } from '../dialect.ts';

type ServerNaming = Required<Pick<Dialect, 'aliasOf' | 'identify'>>;

export function serverNaming(spec: SessionSpec): ServerNaming {
  const taken = ownServerNames(spec);
  const aliasOf = (name: string): string => (taken.includes(name) ? aliasOf(`${name}_gw`) : name);
  const prefixOf = (server: string) => {
    const alias = aliasOf(server).replace(/^mcp_/, '');
    return `mcp_${alias.replace(/[^\w.:-]/g, '_')}_`;
  };

  return {
    aliasOf,
    identify({ toolCallId }, turn) {
      // The id is the only place that names the tool: `<name>__<anything>`.
      const [name = toolCallId] = toolCallId.split('__');
      const { server } = turn.splitToolName(toolCallId, prefixOf);
      return { server, tool: server ? name.slice(prefixOf(server).length) : name };
    },
  };
}

function ownServerNames({ env, workspaceDir }: SessionSpec): string[] {
  const { folder, machineSettings, machineDefaults } = geminiPlaces(env);
  const files = [
    machineSettings,
    machineDefaults,
    join(folder, 'settings.json'),
    join(workspaceDir, '.gemini', 'settings.json'),
    ...extensionManifests(join(folder, 'extensions')),
  ];
  return files.flatMap((path) => Object.keys(objectOr(objectOr(parse(peekAt(path))).mcpServers)));
}

function extensionManifests(folder: string): string[] {
  try {
    return readdirSync(folder).map((name) => join(folder, name, 'gemini-extension.json'));
  } catch {
    // What we cannot read, the CLI cannot read either.
    return [];
  }
}
