// Gemini CLI allows MCP servers by name. Allowing one of ours would also start the user's own of
// that name, and theirs being disabled would disable ours. So a name that is taken gets a suffix.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import { objectOr } from '../../base/json.ts';
import type { SessionSpec } from '../../core/agents/provider.ts';
import type { Dialect } from './dialect.ts';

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
  const home = join(env.GEMINI_CLI_HOME ?? env.HOME ?? '/', '.gemini');
  const extensions = ifReadable(() => readdirSync(join(home, 'extensions'))) ?? [];
  const files = [
    join(home, 'settings.json'),
    join(workspaceDir, '.gemini', 'settings.json'),
    ...extensions.map((name) => join(home, 'extensions', name, 'gemini-extension.json')),
  ];
  return files.flatMap((path) => {
    const settings = objectOr(ifReadable(() => parse(readFileSync(path, 'utf8'))));
    return Object.keys(objectOr(settings.mcpServers));
  });
}

/** What we cannot read, the CLI cannot read either. */
function ifReadable<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
