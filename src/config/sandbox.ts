import { absolutePath, type Surroundings } from './paths.ts';
import type { SandboxConfig } from './schema.ts';

/** A `sandbox` key with its paths made absolute, or undefined if it is off. */
export function locateSandbox(
  sandbox: SandboxConfig | false | undefined,
  around: Surroundings,
): SandboxConfig | undefined {
  if (!sandbox) return undefined;
  const locate = (paths: string[]) => paths.map((path) => absolutePath(path, around));
  return { ...sandbox, read: locate(sandbox.read), write: locate(sandbox.write) };
}
