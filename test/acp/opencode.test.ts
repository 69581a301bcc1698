import { join } from 'node:path';
import { describe } from 'vitest';
import { INSTRUCTIONS, SKILL, testUsersFiles } from '../full/support/users-files.ts';
import { testContract } from './contract.ts';
import { confined, installed, json, PLATFORM, tool } from './support.ts';

// OpenCode adds this key to any config file that lacks it.
const $schema = 'https://opencode.ai/config.json';
const local = ({ command, args }) => ({ type: 'local', command: [command, ...args] });

const opencode = {
  id: 'opencode',
  provider_type: 'opencode',
  // Without its install script, the package's own `opencode` is only a placeholder.
  command: installed(`opencode-${PLATFORM}/bin/opencode`),
  env: (modelUrl) => ({
    ...confined(modelUrl),
    OPENCODE_DISABLE_AUTOUPDATE: '1',
    OPENCODE_DISABLE_MODELS_FETCH: '1',
    // It installs its plugin library as it starts.
    npm_config_offline: 'true',
  }),
  login: () => ({ SCRIPTED_KEY: 'made-up-key' }),
  files: (modelUrl, home) => ({
    '.config/opencode/opencode.json': json({
      $schema,
      model: 'scripted/small',
      enabled_providers: ['scripted'],
      provider: {
        scripted: {
          npm: '@ai-sdk/openai-compatible',
          options: { baseURL: `${modelUrl}/v1`, apiKey: '{env:SCRIPTED_KEY}' },
          models: { small: {}, large: {} },
        },
      },
      mcp: { own: local({ command: 'touch', args: [join(home, 'own-server-ran')] }) },
      permission: { bash: { 'touch *': 'allow' }, webfetch: 'ask' },
      agent: { title: { disable: true }, build: { permission: { bash: { 'touch *': 'allow' } } } },
    }),
  }),
  sessionsDir: '.local/share/opencode',
  read: (filePath) => tool('read', { filePath }),
  write: (filePath, line) => tool('write', { filePath, content: `${line}\n` }),
};

describe('contract', () =>
  testContract(opencode, {
    staysWarm: true,
    subagentsCanAsk: false,
    shell: 'bash',
    edit: 'write',
    countedRequests: 1,
    refusedKey: 'agent_error',
    otherModel: 'scripted/large',
    plain: { args: ['acp'] },
    delegate: (prompt) => tool('task', { description: 'Help', prompt, subagent_type: 'general' }),
  }));

describe("the user's files", () =>
  testUsersFiles(opencode, {
    project: (server) => ({
      'AGENTS.md': INSTRUCTIONS,
      '.agents/skills/grafting/SKILL.md': SKILL,
      'opencode.json': json({
        $schema,
        mcp: { project: local(server('project')), notes: local(server('notes')) },
      }),
    }),
    state: /^\.(local|npm)\/|^\.config\/opencode\/\.gitignore/,
  }));
