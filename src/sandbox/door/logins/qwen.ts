import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import * as z from 'zod';
import { objectOr } from '../../../base/json.ts';
import { peekAt, peekAtVariables } from '../../../config/file.ts';
import { expandTilde } from '../../../config/home.ts';
import { isApi, serviceOf } from './apis.ts';
import { type Cli, type Login, PLACEHOLDER, refuseLogin, withoutSecrets } from './login.ts';

const CREDENTIALS = /^(OPENAI|ANTHROPIC|GEMINI|DASHSCOPE)_API_KEY$/;
const FIX = 'Choose a provider with an API key under /auth in `qwen`.';

const Text = z.string().optional().catch(undefined);
const Section = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.preprocess(objectOr, z.looseObject(shape));
const Model = z.looseObject({ id: z.string(), baseUrl: Text, envKey: Text });
const Settings = Section({
  env: z.record(z.string(), z.string()).catch({}),
  model: Section({ name: Text }),
  modelProviders: z.record(z.string(), z.array(Model).catch([])).catch({}),
  security: Section({ auth: Section({ selectedType: Text, apiKey: Text, baseUrl: Text }) }),
});

/** Inside, it knows of the one model that it would start with. */
export function qwenLogin(cli: Cli, modelUrl: string): Login {
  const folder = cli.env.QWEN_HOME || expandTilde('~/.qwen', cli.env);
  const file = join(folder, 'settings.json');
  // Its own servers are switched off in a run, and their entries hold secrets.
  const { env, modelProviders, mcpServers, telemetry, ...own } = Settings.parse(
    parse(peekAt(file)),
  );
  const envFile = [join(folder, '.env'), expandTilde('~/.env', cli.env)].find(existsSync);
  const outside = {
    ...env,
    ...(envFile && peekAtVariables(envFile)),
    ...cli.env,
  };

  const { auth } = own.security;
  const api = auth.selectedType ?? 'openai';
  if (!isApi(api)) refuseLogin(`Qwen Code logs in by ${api}, which a sandbox cannot use.`, FIX);
  const prefix = api.toUpperCase();
  const id = cli.agent.model ?? own.model.name ?? outside[`${prefix}_MODEL`] ?? outside.QWEN_MODEL;
  const listed = modelProviders[api]?.find((model) => model.id === id);
  const address = listed?.baseUrl ?? outside[`${prefix}_BASE_URL`] ?? auth.baseUrl;
  const key = outside[listed?.envKey ?? `${prefix}_API_KEY`] ?? auth.apiKey;
  if (!id || !address || !key) {
    refuseLogin('Qwen Code has no model with a base URL and an API key.', FIX);
  }

  const envKey = `${prefix}_API_KEY`;
  const settings = {
    ...withoutSecrets(own),
    model: { ...withoutSecrets(own.model), name: id, baseUrl: undefined },
    modelProviders: { [api]: [{ ...withoutSecrets(listed ?? {}), id, baseUrl: modelUrl, envKey }] },
    security: { ...withoutSecrets(own.security), auth: { selectedType: api } },
    // Each of these would become a question about a host.
    privacy: { usageStatisticsEnabled: false },
    general: { ...withoutSecrets(objectOr(own.general)), enableAutoUpdate: false },
  };
  return {
    outside,
    credentials: CREDENTIALS,
    env: { [envKey]: PLACEHOLDER, [`${prefix}_BASE_URL`]: modelUrl },
    files: { [file]: JSON.stringify(settings) },
    service: serviceOf(api, address, key),
  };
}
