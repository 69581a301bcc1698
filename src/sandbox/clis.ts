// What an agent's CLI finds in place of its own folders. Those hold its login, and settings that
// would later run commands outside, so it gets empty ones. The user's instructions show through,
// read-only, and its conversations go to a folder of the thread's. The door supplies its settings.
import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Environment } from '../base/environment.ts';
import { CLAUDE_MACHINE_FOLDER, GEMINI_MACHINE_FOLDER } from '../config/logins/machine-settings.ts';
import type { ProviderType } from '../config/schema/agents.ts';
import type { View } from './view.ts';

export const FOLDER_VARIABLES = [
  ...['CLAUDE_CONFIG_DIR', 'CODEX_HOME', 'GEMINI_CLI_HOME', 'QWEN_HOME', 'COPILOT_HOME'],
  ...['XDG_CONFIG_HOME', 'XDG_DATA_HOME', 'XDG_STATE_HOME', 'XDG_CACHE_HOME'],
];

interface Habits {
  folder?: string;
  /** These two are relative to `folder`. */
  shown?: string[];
  kept?: string[];
  files?: Record<string, string>;
}

function habitsOf(provider: ProviderType, env: Environment, home: string): Habits {
  const folderAt = (variable: string, usual: string) => env[variable] || join(home, usual);
  switch (provider) {
    case 'claude_code':
      return {
        folder: folderAt('CLAUDE_CONFIG_DIR', '.claude'),
        shown: [
          ...['CLAUDE.md', 'rules', 'skills', 'agents', 'commands', 'output-styles', 'plugins'],
          ...['hooks', CLAUDE_MACHINE_FOLDER],
        ],
        kept: ['projects'],
        // Or in a terminal it would begin by asking for a login.
        files: {
          [join(folderAt('CLAUDE_CONFIG_DIR', ''), '.claude.json')]:
            '{"hasCompletedOnboarding":true}',
        },
      };
    case 'codex_app_server':
      return {
        folder: folderAt('CODEX_HOME', '.codex'),
        shown: [
          ...['AGENTS.md', 'AGENTS.override.md', 'rules', 'skills', 'prompts', 'agents'],
          ...['hooks.json', '/etc/codex/requirements.toml', '/etc/codex/skills'],
        ],
        kept: ['sessions'],
      };
    case 'gemini_cli':
      return {
        folder: join(folderAt('GEMINI_CLI_HOME', ''), '.gemini'),
        shown: [
          ...['GEMINI.md', 'policies', 'skills', 'commands', 'agents', 'extensions'],
          GEMINI_MACHINE_FOLDER,
        ],
        kept: ['tmp'],
      };
    case 'opencode':
      return {
        folder: join(folderAt('XDG_CONFIG_HOME', '.config'), 'opencode'),
        shown: [
          'AGENTS.md',
          ...['agent', 'command', 'skill'].flatMap((name) => [name, `${name}s`]),
          ...['CLAUDE.md', 'skills'].map((name) => join(home, '.claude', name)),
        ],
        kept: [join(folderAt('XDG_DATA_HOME', '.local/share'), 'opencode')],
      };
    case 'qwen_code':
      return {
        folder: folderAt('QWEN_HOME', '.qwen'),
        shown: ['QWEN.md', 'rules', 'skills', 'commands', 'agents', 'extensions'],
        kept: ['projects'],
      };
    case 'copilot_cli':
      return {
        folder: folderAt('COPILOT_HOME', '.copilot'),
        shown: ['copilot-instructions.md', 'instructions', 'skills', 'agents'],
        kept: ['session-state'],
      };
    case 'acp':
    case 'command':
      return { kept: [folderAt('XDG_STATE_HOME', '.local/state')] };
  }
}

interface Cli {
  provider: ProviderType;
  env: Environment;
  home: string;
  /** Holds what is kept for the thread. */
  stateDir: string;
}

export function showCli(view: View, { provider, env, home, stateDir }: Cli): void {
  const { folder = home, shown = [], kept = [], files = {} } = habitsOf(provider, env, home);
  const locate = (path: string) => (path.startsWith('/') ? path : join(folder, path));
  const keep = (path: string, name: string) => {
    mkdirSync(join(stateDir, name), { recursive: true, mode: 0o700 });
    view.substitute(path, join(stateDir, name));
  };

  view.hide(folder);
  for (const path of [...shown.map(locate), join(home, '.agents/skills')]) showFolder(view, path);
  for (const [path, text] of Object.entries(files)) view.put(path, text);
  for (const path of kept) keep(locate(path), `${provider}-${basename(path)}`);
  // Downloads can be large, and the rest of its home is in memory.
  keep(env.XDG_CACHE_HOME || join(home, '.cache'), 'cache');
  keep(join(home, '.npm'), 'npm');
}

/** A skill is often a link to where it is written, and an extension keeps its keys in a `.env`. */
function showFolder(view: View, path: string): void {
  view.offer(path);
  for (const name of namesIn(path)) {
    view.offer(join(path, name));
    const keys = join(path, name, '.env');
    if (existsSync(keys)) view.put(keys, '');
  }
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}
