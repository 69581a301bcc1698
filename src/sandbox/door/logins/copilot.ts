import { isApi, serviceOf } from './apis.ts';
import {
  bearer,
  type Cli,
  type Login,
  PLACEHOLDER,
  parseHeaders,
  refuseLogin,
  variablesLike,
} from './login.ts';

const CREDENTIALS = /^COPILOT_(GITHUB_TOKEN|PROVIDER_(API_KEY\w*|BEARER_TOKEN|HEADERS))$/;
const CHOICE_OF_MODEL =
  /^COPILOT_(MODEL|OFFLINE|PROVIDER_(TYPE|WIRE_\w+|MODEL_ID|MAX_\w+_TOKENS))$/;
/** Each plan has a host. GitHub's own API opens far more than a model, so it is left to `hosts`. */
const PLANS = ['', 'individual.', 'business.', 'enterprise.'].map(
  (plan) => new URL(`https://api.${plan}githubcopilot.com`),
);

export function copilotLogin({ env: outside }: Cli, modelUrl: string): Login {
  const common = { outside, credentials: CREDENTIALS, files: {} };
  const env = { ...variablesLike(CHOICE_OF_MODEL, outside), COPILOT_AUTO_UPDATE: 'false' };
  const address = outside.COPILOT_PROVIDER_BASE_URL;
  if (!address) {
    const value =
      outside.COPILOT_GITHUB_TOKEN ||
      refuseLogin(
        "Copilot CLI has no login that a sandbox can use. That of `copilot login` opens all of the user's repositories.",
        'Set COPILOT_GITHUB_TOKEN to a fine-grained token with only the Copilot Requests permission.',
      );
    const inside = { ...env, COPILOT_GITHUB_TOKEN: value };
    return { ...common, env: inside, reaches: PLANS, token: { value } };
  }

  const api = outside.COPILOT_PROVIDER_TYPE || 'openai';
  if (!isApi(api)) {
    refuseLogin(
      `A sandbox cannot keep the key of Copilot CLI's ${api} provider outside.`,
      'Set COPILOT_PROVIDER_TYPE to openai or anthropic.',
    );
  }
  const { COPILOT_PROVIDER_BEARER_TOKEN: token, COPILOT_PROVIDER_API_KEY_COMMAND: helper } =
    outside;
  const key = helper
    ? { command: '/bin/sh', args: ['-c', helper] }
    : outside.COPILOT_PROVIDER_API_KEY;
  const headers = parseHeaders(outside.COPILOT_PROVIDER_HEADERS?.split('\n') ?? []);
  const service = serviceOf(api, address, key, headers);
  return {
    ...common,
    env: { ...env, COPILOT_PROVIDER_BASE_URL: modelUrl, COPILOT_PROVIDER_API_KEY: PLACEHOLDER },
    service: token ? { ...service, key: token, headersFor: bearer } : service,
  };
}
