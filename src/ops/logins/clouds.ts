// Where each cloud's own library looks for a credential. No cloud is asked anything.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment } from '../../base/environment.ts';
import { expandTilde } from '../../config/home.ts';
import type { Cloud } from '../../config/logins/credentials.ts';
import { type Login, namesSet } from './login.ts';

interface Sources {
  /** In order of precedence. */
  variables: string[];
  /** What its command line leaves behind. */
  stored: { name: string; files(env: Environment): (string | undefined)[] };
  fix: string;
}

const SOURCES: Record<Cloud, Sources> = {
  aws: {
    variables: [
      'AWS_BEARER_TOKEN_BEDROCK',
      'ANTHROPIC_AWS_API_KEY',
      'AWS_PROFILE',
      'AWS_ACCESS_KEY_ID',
      'AWS_WEB_IDENTITY_TOKEN_FILE',
      'AWS_CONTAINER_CREDENTIALS_RELATIVE_URI',
      'AWS_CONTAINER_CREDENTIALS_FULL_URI',
    ],
    stored: {
      name: 'the default AWS profile',
      files: (env) => [
        env.AWS_SHARED_CREDENTIALS_FILE || '~/.aws/credentials',
        env.AWS_CONFIG_FILE || '~/.aws/config',
      ],
    },
    fix: 'Set AWS_PROFILE or AWS_BEARER_TOKEN_BEDROCK',
  },
  google: {
    variables: ['GOOGLE_APPLICATION_CREDENTIALS'],
    stored: {
      name: "gcloud's default credentials",
      files: (env) => [
        join(env.CLOUDSDK_CONFIG || '~/.config/gcloud', 'application_default_credentials.json'),
      ],
    },
    fix: 'Run `gcloud auth application-default login`, or set GOOGLE_APPLICATION_CREDENTIALS',
  },
  azure: {
    variables: ['ANTHROPIC_FOUNDRY_API_KEY', 'AZURE_CLIENT_ID'],
    stored: { name: "az's login", files: (env) => [env.AZURE_CONFIG_DIR || '~/.azure'] },
    fix: 'Run `az login`, or set ANTHROPIC_FOUNDRY_API_KEY',
  },
};

/** `service` is what people call it, such as "Amazon Bedrock". */
export function cloudLogin(service: string, cloud: Cloud, env: Environment): Login {
  const { variables, stored, fix } = SOURCES[cloud];
  const isStored = stored.files(env).some((file) => file && existsSync(expandTilde(file, env)));
  const [source = isStored && stored.name] = namesSet(env, ...variables);
  if (source) return { uses: `${service}, through ${source}` };
  return {
    uses: `${service}, through this machine's role if it has one`,
    lacks: { what: `a credential for ${service}`, fix: `${fix}, unless this machine has a role.` },
  };
}
