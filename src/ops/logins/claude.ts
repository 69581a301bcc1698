import { join } from 'node:path';
import * as z from 'zod';
import { tryParseJson } from '../../base/json.ts';
import { cloudOf, isCredentialOf, isSwitchedOn } from '../../config/credentials.ts';
import { peekAt } from '../../config/file.ts';
import { type Environment, expandTilde } from '../../config/home.ts';
import { runTool } from '../run-tool.ts';
import { cloudLogin } from './clouds.ts';
import { ANSWER_MS, type CliLogin, firstOf, type Login, namesSet } from './login.ts';

const SET_UP =
  /^CLAUDE_(CONFIG_DIR|CODE_(USE_\w+|SKIP_\w+_AUTH|OAUTH_SCOPES|CERT_STORE|API_KEY_HELPER_TTL_MS|PROXY_RESOLVES_HOSTS))$/;
const KEYS = ['ANTHROPIC_AUTH_TOKEN', 'ANTHROPIC_API_KEY'];
const SUBSCRIPTION_TOKEN = 'CLAUDE_CODE_OAUTH_TOKEN';
const SERVICES = { aws: 'Amazon Bedrock', google: 'Vertex AI', azure: 'Microsoft Foundry' };

const Settings = z
  .object({
    env: z.record(z.string(), z.coerce.string()).catch({}),
    apiKeyHelper: z.string().optional().catch(undefined),
  })
  .catch({ env: {} });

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
    const settings = settingsOf(given);
    const env = { ...given, ...settings.env };
    const { uses, lacks } = throughCloud(env);
    const keys = [
      ...namesSet(env, ...KEYS),
      settings.apiKeyHelper && 'its apiKeyHelper',
      ...namesSet(env, SUBSCRIPTION_TOKEN),
    ].map((name) => (name && settings.env[name] ? `${name} of its settings.json` : name));
    return { ...firstOf([uses, ...keys, await storedLogin(program, given)]), lacks };
  },

  variables(given) {
    const env = { ...given, ...settingsOf(given).env };
    return (name) => SET_UP.test(name) || isCredentialOf('claude_code', env, name);
  },
};

function settingsOf(env: Environment): z.infer<typeof Settings> {
  const file = join(env.CLAUDE_CONFIG_DIR || expandTilde('~/.claude', env), 'settings.json');
  return Settings.parse(tryParseJson(peekAt(file)));
}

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
 * What `claude auth login` left, which on macOS is in the keychain. It reports only the credential
 * that wins, so it is asked without the variables and settings that would.
 */
async function storedLogin(program: string, env: Environment): Promise<string | undefined> {
  const outranks = (name: string) =>
    [...KEYS, SUBSCRIPTION_TOKEN].includes(name) || name.startsWith('CLAUDE_CODE_USE_');
  const bare = Object.fromEntries(Object.entries(env).filter(([name]) => !outranks(name)));
  const args = ['--setting-sources=', 'auth', 'status'];
  const { stdout } = await runTool(program, args, bare, { timeoutMs: ANSWER_MS });
  const { loggedIn, authMethod, apiKeySource, subscriptionType } = Status.parse(
    tryParseJson(stdout.slice(stdout.indexOf('{'))),
  );
  if (!loggedIn) return undefined;
  if (authMethod === 'claude.ai') {
    return `a Claude subscription${subscriptionType ? ` (${subscriptionType})` : ''}`;
  }
  return `its stored login (${apiKeySource ?? authMethod})`;
}
