import { existsSync, readFileSync } from 'node:fs';
import { parse } from 'jsonc-parser';
import * as z from 'zod';
import { GaryxError } from '../protocol/errors.ts';
import type { Environment } from './home.ts';
import { Config } from './schema.ts';

const BUILT_IN_AGENTS = {
  claude: { provider_type: 'claude_code', command: 'claude' },
  codex: { provider_type: 'codex_app_server', command: 'codex' },
  gemini: { provider_type: 'gemini_cli', command: 'gemini' },
};

export function loadConfig(path: string, env: Environment) {
  const text = existsSync(path) ? readFileSync(path, 'utf8') : '{}';
  const raw = parse(text.replace(/\$\{(\w+)\}/g, (all, name) => env[name] ?? all));
  raw.agents = { ...BUILT_IN_AGENTS, ...raw.agents };
  for (const agent of Object.values<{ provider_type: string; command?: string }>(raw.agents)) {
    const builtIn = Object.values(BUILT_IN_AGENTS);
    agent.command ??= builtIn.find((it) => it.provider_type === agent.provider_type)?.command;
  }
  for (const server of Object.values<Record<string, unknown>>(raw.mcp_servers ?? {})) {
    server.transport ??= server.url ? 'streamable_http' : 'stdio';
  }
  const result = Config.safeParse(raw);
  if (!result.success) throw new GaryxError('invalid_config', z.prettifyError(result.error));
  const config = result.data;
  const tokens = Object.values(config.mcp_servers).map((server) =>
    'url' in server && server.bearer_token_env ? env[server.bearer_token_env] : undefined,
  );
  const secrets = [config.gateway.auth_token, config.gateway.search.api_key, ...tokens];
  return { config, secrets: secrets.filter((secret) => secret !== undefined) };
}
