import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Environment } from '../base/environment.ts';

/** Where everything under GARYX_HOME lives. */
export type Home = ReturnType<typeof locateHome>;

export function locateHome(env: Environment) {
  const root = resolve(expandTilde(env.GARYX_HOME || '~/.garyx', env));
  return {
    root,
    config: join(root, 'garyx.json'),
    configSchema: join(root, 'garyx.schema.json'),
    adminToken: join(root, 'admin-token'),
    database: join(root, 'garyx.db'),
    /** These two say what the database must still hold, on SQLite and in a team. */
    witness: join(root, 'database.witness'),
    teamWitness: join(root, 'team.witness'),
    backups: join(root, 'backups'),
    /** Holds the path of the last backup that was made outside the home. */
    lastBackup: join(root, 'last-backup'),
    logs: join(root, 'logs'),
    workspaces: join(root, 'workspaces'),
    attachments: join(root, 'attachments'),
    /** What sandboxed CLIs keep for each thread: their conversations and caches. */
    sandboxes: join(root, 'sandboxes'),
    /** Marks the folders that a sandboxed agent has been able to change. */
    exposed: join(root, 'exposed'),
    snapshots: join(root, 'snapshots'),
    mcp: join(root, 'mcp'),
    /** Notes the worktrees that are being made for threads which are not yet stored. */
    unclaimed: join(root, 'run', 'unclaimed'),
    /** These three describe the running gateway, and mean nothing once it has gone. */
    address: join(root, 'run', 'address.json'),
    children: join(root, 'run', 'children'),
    scratch: join(root, 'run', 'scratch'),
  };
}

export function userHome(env: Environment): string {
  return env.HOME || homedir();
}

export function expandTilde(path: string, env: Environment): string {
  return path === '~' || path.startsWith('~/') ? join(userHome(env), path.slice(1)) : path;
}
