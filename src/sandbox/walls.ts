import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { type Confined, type Confinement, SandboxRefusal } from '../core/agents/sandbox.ts';
import { describeExit, type Exit } from '../process/child.ts';
import { entryAt } from '../process/paths.ts';
import type { SpawnOptions } from '../process/supervisor.ts';
import { Invocation } from './bubblewrap.ts';
import type { SandboxContext } from './context.ts';
import { admit, type Plan, planSandbox, searchedFolders } from './plan.ts';
import { connectDoor } from './starter.ts';

const START_TIMEOUT_MS = 60_000;

/** Starts programs under bubblewrap, taking it on trust. */
export class Walls {
  constructor(
    private readonly context: SandboxContext,
    private readonly bubblewrap: string,
  ) {}

  admit(confinement: Confinement): void {
    admit(this.context, confinement, this.#programs());
  }

  async spawn(program: SpawnOptions, confinement: Confinement): Promise<Confined> {
    const { door } = confinement;
    const plan = await planSandbox(this.context, program, confinement, this.#programs());
    const pinnedAtStart = pinnedFiles(plan);
    const invocation = new Invocation(plan, door);
    let connected: Promise<void> | undefined;
    const child = await this.context.supervisor
      .spawn({
        command: this.bubblewrap,
        args: invocation.args,
        cwd: '/',
        env: {},
        container: {
          descriptors: invocation.descriptors,
          onSpawn(process) {
            invocation.feed(process);
            connected = door && connectDoor(process, door);
          },
        },
      })
      .finally(() => invocation.close());

    const timer = setTimeout(() => void child.stop(0), START_TIMEOUT_MS);
    const exit = await Promise.race([connected, child.exited]);
    clearTimeout(timer);
    if (exit) {
      const cause = child.stderrTail || `bubblewrap ${describeExit(exit)}`;
      throw new SandboxRefusal(`The sandbox did not start: ${cause}\nRun \`garyx doctor\`.`);
    }
    const isCurrent = () => door?.isCurrent() !== false && pinnedFiles(plan) === pinnedAtStart;
    return Object.assign(child, { isCurrent });
  }

  async attach(program: SpawnOptions, confinement: Confinement): Promise<Exit> {
    const { door } = confinement;
    const { bubblewrap, context } = this;
    // This runs in the user's terminal, whose PATH is not the gateway's.
    const plan = await planSandbox(context, program, confinement, [[bubblewrap, 'bubblewrap']]);
    const invocation = new Invocation(plan, door);
    try {
      const stdio = [0, 1, 2, ...invocation.descriptors];
      const process = spawn(bubblewrap, invocation.args, { cwd: '/', env: {}, stdio });
      invocation.feed(process);
      if (door) void connectDoor(process, door);
      const [code, signal] = await once(process, 'exit');
      return { code, signal };
    } finally {
      invocation.close();
    }
  }

  #programs() {
    return [[this.bubblewrap, 'bubblewrap'] as const, ...searchedFolders(this.context.env)];
  }
}

/** When the user's git replaces its config, the mount goes with the old file. */
function pinnedFiles({ mounts }: Plan): string {
  const pinned = mounts.filter((mount) => 'isPinned' in mount).map(({ path }) => entryAt(path));
  return pinned.map((entry) => `${entry?.ino} ${entry?.birthtimeMs}`).join();
}
