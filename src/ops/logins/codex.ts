import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import type { Environment } from '../../base/environment.ts';
import { tryParseJson } from '../../base/json.ts';
import { peekAt } from '../../config/file.ts';
import {
  CODEX_BEDROCK,
  CODEX_MACHINE_CONFIG,
  codexFolder,
  codexVariables,
  HOW_TO_LOG_IN_TO_CODEX,
} from '../../config/logins/codex.ts';
import { CLOUD_VARIABLES, isCredentialOf } from '../../config/logins/credentials.ts';
import { VERSION } from '../../package.ts';
import { runTool } from '../run-tool.ts';
import { cloudLogin } from './clouds.ts';
import { ANSWER_MS, type CliLogin, firstOf, type Login, namesSet } from './login.ts';

const SET_UP = /^((AZURE_)?OPENAI_\w+|CODEX_(HOME|SQLITE_HOME|CA_CERTIFICATE))$/;
/** `codex app-server`, unlike `codex exec`, takes no key from these. */
const UNREAD_KEYS = ['OPENAI_API_KEY', 'CODEX_API_KEY'];

const ModelProvider = z.object({
  env_key: z.string().nullish(),
  requires_openai_auth: z.boolean().nullish(),
});

const ConfigAnswer = z.object({
  id: z.literal('config'),
  result: z.object({
    config: z.object({
      model_provider: z.string().nullish(),
      model_providers: z.record(z.string(), ModelProvider).nullish(),
    }),
  }),
});

export const codexLogin: CliLogin = {
  howToLogIn: HOW_TO_LOG_IN_TO_CODEX,

  async find(program, given, args) {
    const env = { ...given, ...codexVariables(given) };
    const [config, stored] = await Promise.all([
      configOf(program, given, args),
      storedLogin(program, given),
    ]);
    const id = config?.model_provider ?? 'openai';
    const own = providerLogin(id, config?.model_providers?.[id], env);
    if (!own) return stored ? firstOf([stored, ...namesSet(env, ...UNREAD_KEYS)]) : {};
    return { ...own, passesOver: stored ? [stored] : [] };
  },

  variables(env, args) {
    const folder = codexFolder(env);
    const files = existsSync(folder) ? readdirSync(folder) : [];
    // Its config is in layers: the machine's, the user's, each profile's and the arguments.
    const layers = [
      CODEX_MACHINE_CONFIG,
      ...files.filter((name) => name.endsWith('config.toml')).map((name) => join(folder, name)),
    ].map(peekAt);
    const text = [...layers, ...args].join('\n').replace(/^\s*#.*/gm, '');
    const named = new Set(variablesNamedIn(text));
    const usesBedrock = text.includes(CODEX_BEDROCK);
    return (name) =>
      SET_UP.test(name) ||
      isCredentialOf('codex_app_server', env, name) ||
      named.has(name) ||
      (usesBedrock && CLOUD_VARIABLES.aws.test(name));
  },
};

/** Each `env_key`, and the values of each `env_http_headers`. An argument need not be valid TOML. */
function variablesNamedIn(text: string): string[] {
  const settings = /\benv_key["']?\s*=.*|\benv_http_headers["']?(?:\][^[]*|\s*=\s*\{[^}]*|\..*)/g;
  return (text.match(settings) ?? []).flatMap((setting) =>
    [...setting.matchAll(/=\s*["']?(\w+)/g)].map(([, name = '']) => name),
  );
}

/** Undefined where the model provider takes OpenAI's own login. */
function providerLogin(
  id: string,
  provider: z.infer<typeof ModelProvider> | undefined,
  env: Environment,
): Login | undefined {
  const key = provider?.env_key;
  if (key && env[key]) return { uses: `${key}, for the model provider ${id}` };
  if (key) return { lacks: { what: `${key}, for the model provider ${id}`, fix: `Set ${key}.` } };
  if (id === CODEX_BEDROCK) return cloudLogin('Amazon Bedrock', 'aws', env);
  if (id === 'openai' || provider?.requires_openai_auth) return undefined;
  return { uses: `the settings of the model provider ${id}` };
}

async function configOf(program: string, env: Environment, args: string[]) {
  const text = [
    { id: 1, method: 'initialize', params: { clientInfo: { name: 'garyx', version: VERSION } } },
    { method: 'initialized' },
    { id: 'config', method: 'config/read', params: {} },
  ]
    .map((message) => `${JSON.stringify(message)}\n`)
    .join('');
  const options = { timeoutMs: ANSWER_MS, input: { text, until: /"id":"config".*\n/ } };
  const { stdout } = await runTool(program, [...args, 'app-server'], env, options);
  const answers = stdout.split('\n').map((line) => ConfigAnswer.safeParse(tryParseJson(line)).data);
  return answers.find(Boolean)?.result.config;
}

/** The app server's own answer needs the network, and this one does not. */
async function storedLogin(program: string, env: Environment): Promise<string | undefined> {
  const { ok, complaint } = await runTool(program, ['login', 'status'], env, {
    timeoutMs: ANSWER_MS,
  });
  if (!ok) return undefined;
  if (complaint.includes('API key')) return 'the API key that `codex login` stored';
  return complaint.includes('ChatGPT') ? 'a ChatGPT account' : 'its stored login';
}
