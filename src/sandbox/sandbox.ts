import { messageOf } from '../base/errors.ts';
import {
  type Confined,
  type Confinement,
  type Sandbox,
  SandboxRefusal,
} from '../core/agents/sandbox.ts';
import type { Exit } from '../process/child.ts';
import { findInstalled } from '../process/executable.ts';
import type { SpawnOptions } from '../process/supervisor.ts';
import { systemOf } from '../system/system.ts';
import type { SandboxContext } from './context.ts';
import { prove } from './proof.ts';
import { explain, NOT_INSTALLED, NOT_LINUX } from './reasons.ts';
import { Walls } from './walls.ts';

/** Starts nothing until the proof has passed. One that failed is tried again at the next use. */
export class ProvenSandbox implements Sandbox {
  #proven: Promise<Walls> | undefined;

  constructor(private readonly context: SandboxContext) {}

  problem(): Promise<string | undefined> {
    return this.#walls().then(() => undefined, messageOf);
  }

  async admit(confinement: Confinement): Promise<void> {
    (await this.#walls()).admit(confinement);
  }

  async spawn(program: SpawnOptions, confinement: Confinement): Promise<Confined> {
    const closeDoor = () => confinement.door?.close();
    try {
      const child = await (await this.#walls()).spawn(program, confinement);
      void child.exited.then(closeDoor);
      return child;
    } catch (error) {
      closeDoor();
      throw error;
    }
  }

  async attach(program: SpawnOptions, confinement: Confinement): Promise<Exit> {
    try {
      return await (await this.#walls()).attach(program, confinement);
    } finally {
      confinement.door?.close();
    }
  }

  #walls(): Promise<Walls> {
    this.#proven ??= this.#prove().catch((error) => {
      this.#proven = undefined;
      throw error;
    });
    return this.#proven;
  }

  async #prove(): Promise<Walls> {
    const { env } = this.context;
    if (!systemOf(env).hasNamespaces) throw new SandboxRefusal(NOT_LINUX);
    // The system's own comes first, since it is the one that AppArmor and updates know.
    const bubblewrap = findInstalled(env.GARYX_TEST_BWRAP ?? 'bwrap', `/usr/bin:${env.PATH ?? ''}`);
    if (!bubblewrap) throw new SandboxRefusal(NOT_INSTALLED);
    try {
      await prove(this.context, bubblewrap);
    } catch (error) {
      throw new SandboxRefusal(explain(messageOf(error)));
    }
    return new Walls(this.context, bubblewrap);
  }
}
