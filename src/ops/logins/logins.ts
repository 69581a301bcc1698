import type { ProviderType } from '../../config/schema.ts';
import { claudeLogin } from './claude.ts';
import { codexLogin } from './codex.ts';
import { geminiLogin } from './gemini.ts';
import type { CliLogin } from './login.ts';

export const LOGINS: Partial<Record<ProviderType, CliLogin>> = {
  claude_code: claudeLogin,
  codex_app_server: codexLogin,
  gemini_cli: geminiLogin,
};
