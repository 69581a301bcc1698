// The ways to be logged in to each CLI, since a CLI's retries and transports depend on its login.
// Every key and token is made up.
import { type Cli, claude, codex, gemini } from './clis.ts';

export interface Login {
  name: string;
  cli: Cli;
  env(modelUrl: string): Record<string, string>;
  /** By path under HOME. */
  files(modelUrl: string, home: string): Record<string, string>;
}

const unsignedJwt = (claims: object) =>
  `e30.${Buffer.from(JSON.stringify(claims)).toString('base64url')}.e30`;

/** Codex on its built-in provider, which tries a WebSocket before HTTPS. */
function codexWith(name: string, auth: object): Login {
  const files = (modelUrl: string) => ({
    '.codex/auth.json': JSON.stringify(auth),
    '.codex/config.toml': `openai_base_url = "${modelUrl}/v1"
chatgpt_base_url = "${modelUrl}/backend-api"
check_for_update_on_startup = false
analytics.enabled = false
features = { plugins = false, apps = false, enable_request_compression = false }
`,
  });
  return { name, cli: codex, env: codex.env, files };
}

function usual(name: string, cli: Cli, login = cli.login): Login {
  return { name, cli, env: (url) => ({ ...cli.env(url), ...login(url) }), files: cli.files };
}

export const claudeKey = usual('Claude Code with an API key', claude, () => ({
  ANTHROPIC_API_KEY: 'made-up-key',
}));

export const claudePlan = usual('Claude Code on a subscription', claude);

export const codexKey = codexWith('Codex with an API key', { OPENAI_API_KEY: 'made-up-key' });

export const codexPlan = codexWith('Codex on a subscription', {
  auth_mode: 'chatgpt',
  last_refresh: new Date().toISOString(),
  tokens: {
    id_token: unsignedJwt({
      'https://api.openai.com/auth': { chatgpt_plan_type: 'plus', chatgpt_account_id: 'made-up' },
    }),
    access_token: unsignedJwt({ exp: Date.UTC(2100, 0, 1) / 1000 }),
    refresh_token: 'made-up-token',
    account_id: 'made-up',
  },
});

/** A Google account would use another API, which the scripted model does not speak. */
export const geminiKey = usual('Gemini CLI with an API key', gemini, (url) => ({
  ...gemini.login(url),
  // Given another address and no method, `gemini --prompt` refuses to start.
  GEMINI_CLI_AUTH_OVERRIDE: 'gemini-api-key',
}));

export const LOGINS = [claudeKey, claudePlan, codexKey, codexPlan, geminiKey];
