import type { Providers } from '../core/agents/provider.ts';
import type { ProviderContext } from './launch.ts';

export function createProviders(context: ProviderContext): Providers {
  return {
    claude_code: async () => (await import('./claude/provider.ts')).claudeProvider(context),
    codex_app_server: async () => (await import('./codex/provider.ts')).codexProvider(context),
    gemini_cli: async () => (await import('./acp/gemini/provider.ts')).geminiProvider(context),
    opencode: async () => (await import('./acp/opencode/provider.ts')).opencodeProvider(context),
    qwen_code: async () => (await import('./acp/qwen.ts')).qwenProvider(context),
    copilot_cli: async () => (await import('./acp/copilot.ts')).copilotProvider(context),
    acp: async () => (await import('./acp/provider.ts')).acpProvider(context),
    command: async () => (await import('./command/provider.ts')).commandProvider(context),
  };
}
