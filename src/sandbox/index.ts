import type { Sandbox } from '../core/agents/sandbox.ts';
import type { SandboxContext } from './context.ts';

/** Loads nothing more until it is first used. */
export function createSandbox(context: SandboxContext): Sandbox {
  let loading: Promise<Sandbox> | undefined;
  const load = () => {
    loading ??= import('./sandbox.ts').then(({ ProvenSandbox }) => new ProvenSandbox(context));
    return loading;
  };
  return {
    problem: async () => (await load()).problem(),
    admit: async (confinement) => (await load()).admit(confinement),
    spawn: async (program, confinement) => (await load()).spawn(program, confinement),
    attach: async (program, confinement) => (await load()).attach(program, confinement),
  };
}
