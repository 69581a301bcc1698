import type { Environment } from '../../base/environment.ts';
import type { AgentConfig, ProviderType } from '../../config/schema/agents.ts';
import { claudeLogin } from './claude.ts';
import { codexLogin } from './codex.ts';
import { geminiLogin } from './gemini.ts';
import type { CliLogin } from './login.ts';

export const LOGINS: Partial<Record<ProviderType, CliLogin>> = {
  claude_code: claudeLogin,
  codex_app_server: codexLogin,
  gemini_cli: geminiLogin,
};

/** These CLIs are not asked how they log in, so they get all that bears their maker's name. */
const OWN_VARIABLES: Partial<Record<ProviderType, RegExp>> = {
  opencode: /^OPENCODE_/,
  qwen_code: /^(QWEN|DASHSCOPE)_/,
  copilot_cli: /^COPILOT_/,
};

/** Tells which variables belong to the set-up of an agent's CLI. */
export function setUpOf(
  { provider_type, env, args }: AgentConfig,
  inherited: Environment,
): (name: string) => boolean {
  return (
    LOGINS[provider_type]?.variables({ ...inherited, ...env }, args) ??
    ((name) => OWN_VARIABLES[provider_type]?.test(name) ?? false)
  );
}
