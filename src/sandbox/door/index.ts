import type { OpenDoor } from '../../core/agents/sandbox.ts';
import type { DoorDependencies, Doors } from './doors.ts';

/** The doors load with the first sandbox, by when all that they depend on has been built. */
export function doorOpener(dependencies: () => DoorDependencies): OpenDoor {
  let doors: Promise<Doors> | undefined;
  return async (request) => {
    doors ??= import('./doors.ts').then(({ Doors }) => new Doors(dependencies()));
    return (await doors).open(request);
  };
}
