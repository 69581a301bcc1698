// The variables that each CLI logs in with. It keeps them even if search or a server uses the same.
//
// Only the gateway's environment and garyx.json decide this. An agent can edit its CLI's own
// config, which therefore must not be able to ask for a secret.
import type { Environment } from '../../base/environment.ts';
import type { ProviderType } from '../schema/agents.ts';

export const CLOUD_VARIABLES = {
  aws: /^AWS_\w+$/,
  google:
    /^(GOOGLE_(APPLICATION_CREDENTIALS|(CLOUD|EXTERNAL_ACCOUNT)_\w+)|(GCLOUD|CLOUDSDK|VERTEX_REGION)_\w+|CLOUD_ML_REGION)$/,
  azure: /^AZURE_(?!DEVOPS_|STORAGE_)\w+$/,
};
export type Cloud = keyof typeof CLOUD_VARIABLES;

const OWN_KEYS: Partial<Record<ProviderType, RegExp>> = {
  claude_code:
    /^(ANTHROPIC_\w+|CLAUDE_CODE_(OAUTH_(REFRESH_)?TOKEN|CLIENT_(CERT|KEY|KEY_PASSPHRASE))|AWS_BEARER_TOKEN_BEDROCK)$/,
  codex_app_server: /^(((AZURE_)?OPENAI|CODEX)_API_KEY|CODEX_ACCESS_TOKEN)$/,
  gemini_cli: /^(GEMINI|GOOGLE)_API_KEY$/,
};

const CLOUD_SWITCHES: Partial<Record<ProviderType, Record<string, Cloud>>> = {
  claude_code: {
    CLAUDE_CODE_USE_BEDROCK: 'aws',
    CLAUDE_CODE_USE_MANTLE: 'aws',
    CLAUDE_CODE_USE_ANTHROPIC_AWS: 'aws',
    CLAUDE_CODE_USE_VERTEX: 'google',
    CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD: 'google',
    CLAUDE_CODE_USE_FOUNDRY: 'azure',
  },
  gemini_cli: { GOOGLE_GENAI_USE_VERTEXAI: 'google', GOOGLE_GENAI_USE_GCA: 'google' },
};

export function isSwitchedOn(value: string | undefined): boolean {
  return /^(1|true|yes|on)$/i.test(value?.trim() ?? '');
}

/** The cloud through which these variables make the CLI reach its model. */
export function cloudOf(provider: ProviderType, env: Environment): Cloud | undefined {
  const switches = Object.entries(CLOUD_SWITCHES[provider] ?? {});
  return switches.find(([name]) => isSwitchedOn(env[name]))?.[1];
}

export function isCredentialOf(provider: ProviderType, env: Environment, name: string): boolean {
  const cloud = cloudOf(provider, env);
  return Boolean(OWN_KEYS[provider]?.test(name) || (cloud && CLOUD_VARIABLES[cloud].test(name)));
}
