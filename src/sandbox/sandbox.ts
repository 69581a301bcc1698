import { type Sandbox, SandboxRefusal } from '../core/agents/sandbox.ts';
import type { SandboxContext } from './context.ts';

export class ProvenSandbox implements Sandbox {
  constructor(readonly context: SandboxContext) {}

  async problem(): Promise<string> {
    return 'This build has no sandbox for this system.';
  }

  async spawn(): Promise<never> {
    throw new SandboxRefusal(await this.problem());
  }

  async attach(): Promise<never> {
    throw new SandboxRefusal(await this.problem());
  }
}
