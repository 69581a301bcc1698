import { join } from 'node:path';
import { describe } from 'vitest';
import { INSTRUCTIONS, SKILL, testUsersFiles } from '../full/support/users-files.ts';
import { testContract } from './contract.ts';
import { confined, installed, json, tool } from './support.ts';

if (Number.parseInt(process.versions.node, 10) < 22) throw new Error('Qwen Code needs Node 22.');

// Qwen Code adds this key to any settings file that lacks it.
const $version = 4;

const qwen = {
  id: 'qwen',
  provider_type: 'qwen_code',
  command: installed('.bin/qwen'),
  env: (modelUrl) => ({
    ...confined(modelUrl),
    OPENAI_BASE_URL: `${modelUrl}/v1`,
    OPENAI_MODEL: 'small',
  }),
  login: () => ({ OPENAI_API_KEY: 'made-up-key' }),
  files: (_, home) => {
    const own = { command: 'touch', args: [join(home, 'own-server-ran')] };
    return {
      '.qwen/settings.json': json({
        $version,
        privacy: { usageStatisticsEnabled: false },
        general: { enableAutoUpdate: false },
        // It would ask the model what to remember, and what to say next, after each turn.
        ui: { enableFollowupSuggestions: false },
        memory: { enableManagedAutoMemory: false },
        mcpServers: { own, notes: own },
        permissions: { allow: ['Bash(touch *)', 'Agent'] },
      }),
    };
  },
  sessionsDir: '.qwen/projects',
  read: (file_path) => tool('read_file', { file_path }),
  write: (file_path, line) => tool('write_file', { file_path, content: `${line}\n` }),
};

describe('contract', () =>
  testContract(qwen, {
    staysWarm: false,
    subagentsCanAsk: true,
    shell: 'run_shell_command',
    edit: 'write_file',
    countedRequests: 2,
    refusedKey: 'logged_out',
    otherModel: 'large',
    declinesToCompact: 'Compression was not beneficial',
    // The scripted model would call a tool before Qwen Code has connected in the background.
    plain: { args: ['--acp', '--yolo'], env: { QWEN_CODE_LEGACY_MCP_BLOCKING: '1' } },
    delegate: (prompt) => tool('agent', { description: 'Help', prompt, run_in_background: false }),
  }));

describe("the user's files", () =>
  testUsersFiles(qwen, {
    project: (server) => ({
      'QWEN.md': INSTRUCTIONS,
      '.qwen/skills/grafting/SKILL.md': SKILL,
      '.qwen/settings.json': json({ $version, mcpServers: { project: server('project') } }),
      '.mcp.json': json({ mcpServers: { shared: server('shared') } }),
    }),
    state:
      /^\.qwen\/(projects\/|sessions\/|tmp\/|debug\/|extension|usage|installation_id|output-language|\.openai-logs)/,
  }));
