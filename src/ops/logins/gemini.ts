import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { CLOUD_VARIABLES, isCredentialOf } from '../../config/logins/credentials.ts';
import {
  type GeminiLogin,
  HOW_TO_LOG_IN_TO_GEMINI,
  geminiLogin as readLogin,
} from '../../config/logins/gemini.ts';
import { cloudLogin } from './clouds.ts';
import { type CliLogin, firstOf, type Login } from './login.ts';

const SET_UP =
  /^(GEMINI_(MODEL|API_KEY_AUTH_MECHANISM|FORCE_\w+_STORAGE|CLI_(HOME|CUSTOM_HEADERS|USE_COMPUTE_ADC|SYSTEM_\w+_PATH))|GOOGLE_(GENAI_\w+|(GEMINI|VERTEX)_BASE_URL))$/;
const SIGN_IN = 'a Google sign-in, which needs a Gemini Code Assist licence';

export const geminiLogin: CliLogin = {
  howToLogIn: HOW_TO_LOG_IN_TO_GEMINI,

  async find(_program, given) {
    const login = readLogin(given);
    const { method, env, folder } = login;
    const { uses, lacks } = credentialOf(login);
    if (!uses) return { lacks };
    const others = [
      env.GEMINI_API_KEY && 'GEMINI_API_KEY',
      env.GOOGLE_GENAI_USE_VERTEXAI === 'true' && method !== 'vertex-ai' && 'Vertex AI',
      existsSync(join(folder, 'oauth_creds.json')) && SIGN_IN,
    ];
    return { ...firstOf([uses, ...others]), lacks };
  },

  // Its settings can choose Vertex AI, or a licence with a project, with no variable to show it.
  variables: (env) => (name) =>
    SET_UP.test(name) ||
    isCredentialOf('gemini_cli', env, name) ||
    CLOUD_VARIABLES.google.test(name),
};

function credentialOf({ method, isChosen, env }: GeminiLogin): Login {
  switch (method) {
    case 'gemini-api-key':
      if (env.GEMINI_API_KEY) return { uses: 'GEMINI_API_KEY' };
      // Choosing this method in its dialogue asks for a key, which goes into the keychain.
      return isChosen ? { uses: 'the API key in its keychain, which was not looked for' } : {};
    case 'gateway':
      return { uses: env.GEMINI_API_KEY ? 'GEMINI_API_KEY' : 'GOOGLE_GEMINI_BASE_URL and no key' };
    case 'vertex-ai': {
      if (env.GOOGLE_API_KEY) return { uses: 'Vertex AI, through GOOGLE_API_KEY' };
      const project = env.GOOGLE_CLOUD_PROJECT || env.GOOGLE_CLOUD_PROJECT_ID;
      if (project && env.GOOGLE_CLOUD_LOCATION) {
        return cloudLogin(`Vertex AI in ${env.GOOGLE_CLOUD_LOCATION}`, 'google', env);
      }
      const fix = 'Set GOOGLE_CLOUD_PROJECT and GOOGLE_CLOUD_LOCATION, or GOOGLE_API_KEY.';
      return { lacks: { what: 'a project and location for Vertex AI', fix } };
    }
    case 'oauth-personal':
      return { uses: SIGN_IN };
    default:
      return { uses: `its method ${method}` };
  }
}
