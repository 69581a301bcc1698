import { messageOf } from '../../base/errors.ts';
import type { JsonObject } from '../../base/json.ts';
import { runningGateway } from '../../config/access.ts';
import { editConfig } from '../../config/edit.ts';
import { locateHome } from '../../config/home.ts';
import { setValue } from '../../config/jsonc/edit.ts';
import { serverEntries } from '../../config/servers/servers.ts';
import { clientOf } from '../../ops/reach-gateway.ts';
import { GaryxError } from '../../protocol/errors.ts';
import { runnable } from './invocation.ts';
import { note } from './output.ts';

/** Edits garyx.json. If the gateway is running, the change is in use when this resolves. */
export async function applyEdit(change: (text: string, root: JsonObject) => string): Promise<void> {
  const home = locateHome(process.env);
  const warnings = await editConfig(home, process.env, change);
  const gateway = runningGateway(home);
  if (!gateway) return warn(warnings);
  try {
    // The gateway's variables are the ones that count, so its warnings replace ours.
    warn((await clientOf(gateway).reloadConfig()).warnings);
  } catch (error) {
    warn([`The file is saved, but the gateway is not using it. ${messageOf(error)}`]);
  }
}

/** Adds all of the servers or none. It never replaces one. */
export function addServers(servers: (readonly [string, JsonObject])[]): Promise<void> {
  return applyEdit((text, root) => {
    let edited = text;
    for (const [name, entry] of servers) {
      if (serverEntries(root).some((existing) => existing.name === name)) {
        const fix = `Choose another name, or first run \`garyx mcp remove ${name}\`.`;
        throw new GaryxError('conflict', `There is already a server "${name}". ${fix}`);
      }
      edited = setValue(edited, ['mcp_servers', name], entry);
    }
    return edited;
  });
}

export function warn(warnings: readonly string[]): void {
  for (const warning of warnings) note(`Warning: ${runnable(warning)}`);
}
