import { join } from 'node:path';
import { describe } from 'vitest';
import { INSTRUCTIONS, SKILL, testUsersFiles } from '../full/support/users-files.ts';
import { testContract } from './contract.ts';
import { confined, installed, json, PLATFORM, tool } from './support.ts';

const copilot = {
  id: 'copilot',
  provider_type: 'copilot_cli',
  command: installed(`@github/copilot-${PLATFORM}/copilot`),
  // Its allow rules are arguments.
  args: ['--allow-tool=shell(touch:*)'],
  env: (modelUrl) => ({
    ...confined(modelUrl),
    COPILOT_OFFLINE: 'true',
    COPILOT_AUTO_UPDATE: 'false',
    COPILOT_PROVIDER_BASE_URL: `${modelUrl}/v1`,
    COPILOT_MODEL: 'small',
  }),
  login: () => ({ COPILOT_PROVIDER_API_KEY: 'made-up-key' }),
  files: (_, home) => {
    const own = { command: 'touch', args: [join(home, 'own-server-ran')] };
    return { '.copilot/mcp-config.json': json({ mcpServers: { own, notes: own } }) };
  },
  sessionsDir: '.copilot/session-state',
  read: (path) => tool('view', { path }),
  write: (path, line) => tool('create', { path, file_text: `${line}\n` }),
};

describe('contract', () =>
  testContract(copilot, {
    staysWarm: false,
    subagentsCanAsk: true,
    shell: 'execute',
    edit: 'edit',
    countedRequests: 2,
    refusedKey: 'logged_out',
    otherModel: 'large',
    keepsItsModel: true,
    plain: { args: ['--acp', '--allow-tool=garyx'] },
    delegate: (prompt) =>
      tool('task', { name: 'help', description: 'Help', prompt, agent_type: 'general-purpose' }),
  }));

describe("the user's files", () =>
  testUsersFiles(copilot, {
    project: (server) => ({
      'AGENTS.md': INSTRUCTIONS,
      '.github/skills/grafting/SKILL.md': SKILL,
      '.mcp.json': json({ mcpServers: { project: server('project') } }),
    }),
    trust: (folder) => ({ '.copilot/config.json': json({ trustedFolders: [folder] }) }),
    state: /^\.copilot\/(session-|logs\/|config\.json|.*\.lock)/,
  }));
