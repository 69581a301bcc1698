import type { Server } from 'node:net';
import type { SandboxConfig } from '../../config/schema/sandbox.ts';
import type { Child, Exit } from '../../process/child.ts';
import type { SpawnOptions } from '../../process/supervisor.ts';
import type { SessionSpec } from './provider.ts';

/**
 * Runs programs where they reach only what they are given. A program's `env` is passed as it is,
 * on top of the few harmless variables of the user's and those that `settings.env` names.
 *
 * Both ways of starting one reject with a `SandboxRefusal` unless the proof has passed and the
 * paths are safe to share, and with ENOENT if there is no such program.
 */
export interface Sandbox {
  /** Why nothing can be confined here, and how to mend that. Undefined once the proof has passed. */
  problem(): Promise<string | undefined>;
  /** Checks the paths as a start would, and marks those that it could change. Starts nothing. */
  admit(confinement: Confinement): Promise<void>;
  spawn(program: SpawnOptions, confinement: Confinement): Promise<Confined>;
  /** Lends the program this process's terminal, until it exits. */
  attach(program: SpawnOptions, confinement: Confinement): Promise<Exit>;
}

export interface Confined extends Child {
  /** False once it should be restarted before it is given more work. */
  isCurrent(): boolean;
}

/** Besides all this, a program can read itself, the system's folders and the user's tool chains. */
export interface Confinement {
  /** What the user has allowed, and the key that it stands under, such as `agents.night.sandbox`. */
  settings: SandboxConfig;
  key: string;
  /** The thread's folder. Writable, but for what its `.git` would have git run. */
  workspace?: string;
  /** The gateway's own choices, which may lie within its home. Those that are missing are skipped. */
  read?: readonly string[];
  write?: readonly string[];
  /** For an agent's CLI: brings in the user's instructions and the thread's conversations. */
  session?: Pick<SessionSpec, 'threadId' | 'agent' | 'env'>;
  /** Without one there is no network. */
  door?: Door;
}

/** The one way out of one sandbox. */
export interface Door {
  /** Where the program finds it: a port of 1024 or more on its own 127.0.0.1. */
  url: string;
  /** More addresses of its own loopback, which lead to the same ones outside. */
  forwards: readonly Address[];
  /** Goes on top of every other variable. */
  env: Record<string, string>;
  /** The variables that must not go in, whoever names them. */
  withheld: readonly string[];
  /** Private copies for the program, by the path at which it looks for them. */
  files: Record<string, string>;
  /** Given each socket that listens inside, which it then owns, before the program starts. */
  serve(listener: Server, forward?: Address): void;
  /** False once the program must be restarted, as when its login runs out. */
  isCurrent(): boolean;
  /** Called once the program has ended, or could not start. May be called twice. */
  close(): void;
}

/** For a gateway on a port below 1024, on which no sandbox may listen. */
const SPARE_DOOR_PORT = 31_337;

/** Where every sandbox finds its door. The gateway's own port is one that no tool inside expects. */
export function doorUrl(gatewayUrl: string): string {
  const port = Number(new URL(gatewayUrl).port);
  return `http://127.0.0.1:${port >= 1024 ? port : SPARE_DOOR_PORT}`;
}

export interface Address {
  host: string;
  port: number;
}

export interface DoorRequest {
  key: string;
  rules(): Pick<SandboxConfig, 'hosts' | 'unknown_hosts'>;
  /** Adds that thread's MCP endpoint and history. */
  threadId?: string;
  /** Adds the model. */
  cli?: Pick<SessionSpec, 'agent' | 'env' | 'workspaceDir'>;
}

export type OpenDoor = (request: DoorRequest) => Promise<Door>;

/** The message gives the cause, then one line on what to do. */
export class SandboxRefusal extends Error {
  override readonly name = 'SandboxRefusal';
}
