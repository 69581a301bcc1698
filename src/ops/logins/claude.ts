import * as z from 'zod';
import type { Environment } from '../../base/environment.ts';
import { tryParseJson } from '../../base/json.ts';
import {
  CLAUDE_KEYS,
  CLAUDE_SUBSCRIPTION_TOKEN,
  claudeSettings,
} from '../../config/logins/claude.ts';
import { cloudOf, isCredentialOf, isSwitchedOn } from '../../config/logins/credentials.ts';
import { runTool } from '../run-tool.ts';
import { cloudLogin } from './clouds.ts';
import { ANSWER_MS, type CliLogin, firstOf, type Login, namesSet } from './login.ts';

const SET_UP =
  /^CLAUDE_(CONFIG_DIR|CODE_(USE_\w+|SKIP_\w+_AUTH|OAUTH_SCOPES|CERT_STORE|API_KEY_HELPER_TTL_MS|PROXY_RESOLVES_HOSTS))$/;
const SERVICES = { aws: 'Amazon Bedrock', google: 'Vertex AI', azure: 'Microsoft Foundry' };

const Status = z
  .object({
    loggedIn: z.boolean(),
    authMethod: z.string().optional(),
    apiKeySource: z.string().optional(),
    subscriptionType: z.string().nullish(),
  })
  .catch({ loggedIn: false });

export const claudeLogin: CliLogin = {
  howToLogIn: 'Run `claude auth login`, or set ANTHROPIC_API_KEY.',

  async find(program, given) {
    const settings = claudeSettings(given);
    const env = { ...given, ...settings.env };
    const { uses, lacks } = throughCloud(env);
    const keys = [
      ...namesSet(env, ...CLAUDE_KEYS),
      settings.apiKeyHelper && 'its apiKeyHelper',
      ...namesSet(env, CLAUDE_SUBSCRIPTION_TOKEN),
    ].map((name) => (name && settings.env[name] ? `${name} of its settings.json` : name));
    const status = await bareStatus(program, given);
    const login = firstOf([uses, ...keys, storedLogin(status)]);
    // An administrator can also set it up in ways that only the CLI can read.
    if (!login.uses && status.loggedIn) return { uses: `its method ${status.authMethod}` };
    return { ...login, lacks };
  },

  variables(given) {
    const env = { ...given, ...claudeSettings(given).env };
    return (name) => SET_UP.test(name) || isCredentialOf('claude_code', env, name);
  },
};

function throughCloud(env: Environment): Login {
  const cloud = cloudOf('claude_code', env);
  if (!cloud) return {};
  const region = { aws: env.AWS_REGION, google: env.CLOUD_ML_REGION, azure: undefined }[cloud];
  const service = SERVICES[cloud] + (region ? ` in ${region}` : '');
  const skipsLogin = Object.keys(env).some(
    (name) => /^CLAUDE_CODE_SKIP_\w+_AUTH$/.test(name) && isSwitchedOn(env[name]),
  );
  return skipsLogin ? { uses: `${service}, through a proxy` } : cloudLogin(service, cloud, env);
}

/**
 * Only the CLI can find what `claude auth login` left, which on macOS is in the keychain. It reports
 * just the credential that wins, so it is asked without the variables and settings that would.
 */
async function bareStatus(program: string, env: Environment): Promise<z.infer<typeof Status>> {
  const outranks = (name: string) =>
    [...CLAUDE_KEYS, CLAUDE_SUBSCRIPTION_TOKEN].includes(name) ||
    name.startsWith('CLAUDE_CODE_USE_');
  const bare = Object.fromEntries(Object.entries(env).filter(([name]) => !outranks(name)));
  const args = ['--setting-sources=', 'auth', 'status'];
  const { stdout } = await runTool(program, args, bare, { timeoutMs: ANSWER_MS });
  return Status.parse(tryParseJson(stdout.slice(stdout.indexOf('{'))));
}

function storedLogin({ authMethod, apiKeySource, subscriptionType }: z.infer<typeof Status>) {
  if (authMethod === 'claude.ai') {
    return `a Claude subscription${subscriptionType ? ` (${subscriptionType})` : ''}`;
  }
  return apiKeySource === '/login managed key' && 'the API key that its login stored';
}
