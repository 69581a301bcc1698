// All that differs between Linux and macOS. Nothing else asks which of them it runs on.

import { join } from 'node:path';
import type { Environment } from '../base/environment.ts';
import {
  type ExactOpen,
  exactOpenOnLinux,
  exactOpenOnMacos,
  type InFolder,
  inFolderOnLinux,
  inFolderOnMacos,
} from './exact-open.ts';
import { Procfs } from './procfs.ts';
import { ps } from './ps.ts';
import type { ProcessTable } from './table.ts';

export interface System {
  processes: ProcessTable;
  /** Whether a program can be given a network and a view of the files of its own. */
  hasNamespaces: boolean;
  openExactly: ExactOpen;
  inFolder: InFolder;
  /** The program that opens a link in the user's browser. */
  opener: string;
  /** Where desktop apps keep their settings. */
  appSettings(home: string, env: Environment): string;
  /** Where a program's settings for all users are, given what it is called on each system. */
  machineSettings(names: { linux: string; macos: string }): string;
  /** Where programs that keep to `~/.config` everywhere have that folder. */
  dotConfig(home: string, env: Environment): string;
  /** The folders that a service may not open until the user permits it. */
  protectedFolders(home: string): string[];
}

const xdgConfig = (home: string, env: Environment) => env.XDG_CONFIG_HOME || join(home, '.config');

const linux: System = {
  processes: new Procfs(),
  hasNamespaces: true,
  openExactly: exactOpenOnLinux,
  inFolder: inFolderOnLinux,
  opener: 'xdg-open',
  appSettings: xdgConfig,
  machineSettings: (names) => join('/etc', names.linux),
  dotConfig: xdgConfig,
  protectedFolders: () => [],
};

const macos: System = {
  processes: ps,
  hasNamespaces: false,
  openExactly: exactOpenOnMacos,
  inFolder: inFolderOnMacos,
  opener: 'open',
  appSettings: (home) => join(home, 'Library', 'Application Support'),
  machineSettings: (names) => join('/Library/Application Support', names.macos),
  dotConfig: (home) => join(home, '.config'),
  protectedFolders: (home) => [
    ...[
      'Desktop',
      'Documents',
      'Downloads',
      'Library/Mobile Documents',
      'Library/CloudStorage',
    ].map((folder) => join(home, folder)),
    '/Volumes',
  ],
};

/** `GARYX_TEST_PLATFORM=darwin` lets the tests run macOS's side on Linux. */
export function systemOf(env: Environment = {}): System {
  return (env.GARYX_TEST_PLATFORM ?? process.platform) === 'linux' ? linux : macos;
}
