// Files that some program runs, or takes its orders from, without anyone asking it to. A snapshot
// holds them even where they are ignored, since that is just where one would be hidden.
import { foldersOf } from './entries.ts';

/** At any depth. A folder counts with all that is in it. */
const PLACES = [
  ...['.git/hooks', '.git/config', '.git/config.worktree', '.git/commondir'],
  ...['.husky', '.githooks', '.pre-commit-config.yaml', 'lefthook.yml'],
  ...['.envrc', 'mise.toml', '.mise.toml', '.devcontainer'],
  ...['.vscode/tasks.json', '.vscode/settings.json', '.vscode/mcp.json'],
  ...['.github/workflows', '.github/hooks', '.gitlab-ci.yml'],
  ...['.mcp.json', '.claude/settings.json', '.claude/settings.local.json'],
  ...['.claude/hooks', '.claude/commands', '.claude/skills', '.claude/agents'],
  ...['.codex/config.toml', '.codex/hooks.json', '.codex/rules'],
  ...['.gemini/settings.json', '.gemini/.env', '.gemini/commands', '.qwen/settings.json'],
  ...['opencode.json', 'opencode.jsonc', '.opencode/plugin', '.opencode/plugins'],
  ...['.cursor/mcp.json', '.cursor/hooks.json'],
];

const anyOf = (paths: string[]) => `(?:^|/)(?:${paths.join('|').replaceAll('.', '\\.')})`;
/** A link in the place of `.claude` would bring its own settings, so the folders above count too. */
const RUNS_LATER = new RegExp(`${anyOf(PLACES)}(?:/|$)|${anyOf(PLACES.flatMap(foldersOf))}$`, 'i');
const INERT = /(?:^|\/)\.git\/hooks\/[^/]+\.sample$|\/node_modules$/;

export function runsLater(path: string): boolean {
  return RUNS_LATER.test(path) && !INERT.test(path);
}
