// The pinned agent CLIs, each pointed at the scripted model with a made-up key. Telemetry and
// updates are off, and the model is their proxy too, so whatever else they try goes nowhere.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export interface Cli {
  id: string;
  provider_type: string;
  command: string;
  args?: string[];
  model?: string;
  /** Its environment when logged out. */
  env(modelUrl: string): Record<string, string>;
  /** What logging in adds to that. */
  login(modelUrl: string): Record<string, string>;
  /** A user's config, by path under HOME. It allows `touch`, and has an MCP server that leaves `own-server-ran`. */
  files(modelUrl: string, home: string): Record<string, string>;
  /** Where under HOME it keeps its conversations. */
  sessionsDir: string;
  /** The lines that make the scripted model use the CLI's own file tools. */
  read(path: string): string;
  write(path: string, line: string): string;
  /** Runs a command as a model would that knows it will change something. */
  change(command: string): string;
}

function installed(path: string): string {
  const file = fileURLToPath(new URL(`../node_modules/${path}`, import.meta.url));
  if (!existsSync(file)) throw new Error(`${file} is missing. Run \`npm run test:full\`.`);
  return file;
}

const COMPILE_CACHE = fileURLToPath(new URL('../node_modules/.cache', import.meta.url));

function confined(modelUrl: string) {
  return { HTTPS_PROXY: modelUrl, HTTP_PROXY: modelUrl, NO_PROXY: '127.0.0.1' };
}

const tool = (name: string, args: unknown) => `TOOL ${name} ${JSON.stringify(args)}`;
const ownServer = (home: string) => ({ command: 'touch', args: [join(home, 'own-server-ran')] });

export const claude: Cli = {
  id: 'claude',
  provider_type: 'claude_code',
  // Without its install script, the package's own `claude` is only a placeholder.
  command: installed(`@anthropic-ai/claude-code-${process.platform}-${process.arch}/claude`),
  env: (modelUrl) => ({
    ...confined(modelUrl),
    ANTHROPIC_BASE_URL: modelUrl,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  }),
  // A subscription's token, since only a subscription has usage limits.
  login: () => ({ CLAUDE_CODE_OAUTH_TOKEN: 'made-up-token' }),
  files: (_, home) => ({
    '.claude/settings.json': JSON.stringify({ permissions: { allow: ['Bash(touch:*)'] } }),
    '.claude.json': JSON.stringify({ mcpServers: { own: ownServer(home) } }),
  }),
  sessionsDir: '.claude/projects',
  read: (file_path) => tool('Read', { file_path }),
  write: (file_path, line) => tool('Write', { file_path, content: `${line}\n` }),
  change: (command) => `SHELL ${command}`,
};

export const codex: Cli = {
  id: 'codex',
  provider_type: 'codex_app_server',
  command: installed('.bin/codex'),
  env: confined,
  login: () => ({ SCRIPTED_KEY: 'made-up-key' }),
  files: (modelUrl, home) => ({
    '.codex/config.toml': `model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
features.plugins = false
model_providers.scripted = { name = "scripted", base_url = "${modelUrl}/v1", wire_api = "responses", env_key = "SCRIPTED_KEY" }
mcp_servers.own = { command = "touch", args = ${JSON.stringify(ownServer(home).args)} }
`,
    '.codex/rules/default.rules': 'prefix_rule(pattern = ["touch"], decision = "allow")\n',
  }),
  sessionsDir: '.codex/sessions',
  read: (path) => `SHELL cat ${path}`,
  write: (path, line) =>
    tool('apply_patch', `*** Begin Patch\n*** Add File: ${path}\n+${line}\n*** End Patch`),
  change: (cmd) =>
    tool('exec_command', {
      cmd,
      sandbox_permissions: 'require_escalated',
      justification: 'It writes.',
    }),
};

export const gemini: Cli = {
  id: 'gemini',
  provider_type: 'gemini_cli',
  command: installed('.bin/gemini'),
  // The default, `auto`, first asks a model which model to use.
  model: 'gemini-2.5-flash',
  // Most of its start goes on compiling.
  env: (modelUrl) => ({ ...confined(modelUrl), NODE_COMPILE_CACHE: COMPILE_CACHE }),
  login: (modelUrl) => ({ GEMINI_API_KEY: 'made-up-key', GOOGLE_GEMINI_BASE_URL: modelUrl }),
  files: (_, home) => ({
    '.gemini/settings.json': JSON.stringify({
      privacy: { usageStatisticsEnabled: false },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      mcpServers: { own: ownServer(home) },
    }),
    '.gemini/policies/mine.toml': `[[rule]]
toolName = "run_shell_command"
commandPrefix = "touch"
decision = "allow"
priority = 999
`,
  }),
  sessionsDir: '.gemini/tmp',
  read: (file_path) => tool('read_file', { file_path }),
  write: (file_path, line) => tool('write_file', { file_path, content: `${line}\n` }),
  change: (command) => `SHELL ${command}`,
};

export const CLIS = [claude, codex, gemini];

/** The entry for `agents` in garyx.json. */
export function agentConfig(cli: Cli, modelUrl: string, { env = {}, ...overrides } = {}) {
  const { provider_type, command, args, model } = cli;
  const environment = { ...cli.env(modelUrl), ...cli.login(modelUrl), ...env };
  return { provider_type, command, args, model, env: environment, ...overrides };
}
