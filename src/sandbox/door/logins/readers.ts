import type { ProviderType } from '../../../config/schema/agents.ts';
import { claudeLogin } from './claude.ts';
import { codexLogin } from './codex.ts';
import { copilotLogin } from './copilot.ts';
import { geminiLogin } from './gemini.ts';
import type { ReadLogin } from './login.ts';
import { opencodeLogin } from './opencode.ts';
import { qwenLogin } from './qwen.ts';

/** Any other CLI has only what the agent's `env` gives it. */
export const READERS: Partial<Record<ProviderType, ReadLogin>> = {
  claude_code: claudeLogin,
  codex_app_server: codexLogin,
  gemini_cli: geminiLogin,
  opencode: opencodeLogin,
  qwen_code: qwenLogin,
  copilot_cli: copilotLogin,
};
