import { isDeepStrictEqual } from 'node:util';
import { absolutePath, type Surroundings } from '../paths.ts';
import type { Config } from '../schema/config.ts';
import { SandboxConfig } from '../schema/sandbox.ts';

/** A `sandbox` key with its paths made absolute, or undefined if it is off. */
export function locateSandbox(
  sandbox: SandboxConfig | false | undefined,
  around: Surroundings,
): SandboxConfig | undefined {
  if (!sandbox) return undefined;
  const locate = (paths: string[]) => paths.map((path) => absolutePath(path, around));
  return { ...sandbox, read: locate(sandbox.read), write: locate(sandbox.write) };
}

/**
 * How a thread's next run is confined, with the key that would allow it more. A thread that has had
 * a sandbox keeps one whatever its agent says now, since an agent runs what it finds in its folder.
 */
export function sandboxOf(
  { agents, gateway }: Config,
  { agent_id, sandboxed }: { agent_id: string; sandboxed: boolean },
): { settings: SandboxConfig; key: string } | undefined {
  const own = agents[agent_id]?.sandbox;
  if (!own && !sandboxed) return undefined;
  const settings = own || gateway.sandbox || SandboxConfig.parse({});
  const isInherited = isDeepStrictEqual(settings, gateway.sandbox);
  return { settings, key: isInherited ? 'gateway.sandbox' : `agents.${agent_id}.sandbox` };
}
