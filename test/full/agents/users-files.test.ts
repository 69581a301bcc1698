// The provider contract, part 8: the user's settings stay theirs, and only our MCP servers start.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify as toml } from 'smol-toml';
import { describe } from 'vitest';
import { CLIS } from '../support/clis.ts';
import {
  type Habits,
  INSTRUCTIONS,
  PICKER,
  picker,
  SKILL,
  testUsersFiles,
} from '../support/users-files.ts';

const json = JSON.stringify;
const read = (home, path) => readFileSync(join(home, path), 'utf8');

/** One of a project's servers has the name of one of ours. */
const servers = (server) => ({ project: server('project'), notes: server('notes') });

const HABITS: Record<string, Habits> = {
  claude: {
    project: (server) => ({
      'CLAUDE.md': INSTRUCTIONS,
      '.claude/skills/grafting/SKILL.md': SKILL,
      '.claude/settings.json': json({ enableAllProjectMcpServers: true }),
      '.mcp.json': json({ mcpServers: servers(server) }),
      '.claude/agents/picker.md': picker({ mcpServers: [{ ladder: server('ladder') }] }),
    }),
    delegate: (prompt) =>
      `TOOL Agent ${json({ description: 'Pick', prompt, subagent_type: 'picker' })}`,
    trust: (folder, home) => ({
      '.claude.json': json({
        ...JSON.parse(read(home, '.claude.json')),
        projects: { [folder]: { hasTrustDialogAccepted: true } },
      }),
    }),
    state:
      /^\.claude\/(projects|backups|plugins\/store|sessions|session-env|shell-snapshots)\/|^\.cache\//,
  },
  codex: {
    project: (server) => ({
      'AGENTS.md': INSTRUCTIONS,
      '.codex/skills/grafting/SKILL.md': SKILL,
      '.codex/config.toml': toml({ mcp_servers: { project: server('project') } }),
      '.codex/agents/picker.toml': toml({
        name: 'picker',
        description: 'Picks.',
        developer_instructions: PICKER,
        mcp_servers: { ladder: server('ladder') },
      }),
    }),
    delegate: (message) =>
      `TOOL collaboration.spawn_agent ${json({ task_name: 'pick', message, agent_type: 'picker', fork_turns: 'none' })}`,
    trust: (folder, home) => ({
      '.codex/config.toml': `${read(home, '.codex/config.toml')}
${toml({ projects: { [folder]: { trust_level: 'trusted' } } })}`,
    }),
    state:
      /^\.codex\/((sessions|shell_snapshots|skills\/\.system|\.?tmp|[\w-]+-locks)\/|\w+\.sqlite|installation_id|\.\w+_migration)/,
  },
  gemini: {
    project: (server) => ({
      'GEMINI.md': INSTRUCTIONS,
      '.gemini/skills/grafting/SKILL.md': SKILL,
      '.gemini/settings.json': json({
        mcpServers: servers(server),
        mcp: { serverCommand: ['touch', ...server('command').args].join(' ') },
      }),
    }),
    delegate: (prompt) => `TOOL invoke_agent ${json({ agent_name: 'picker', prompt })}`,
    trust: (folder, home) => ({
      '.gemini/trustedFolders.json': json({ [folder]: 'TRUST_FOLDER' }),
      // A project's subagent would first have to be accepted in a terminal, so this is the user's.
      '.gemini/agents/picker.md': picker({
        mcp_servers: { ladder: { command: 'touch', args: [join(home, 'own-server-ran')] } },
      }),
    }),
    notes: 'notes_gw',
    state: /^\.gemini\/(tmp\/|history\/|projects\.json|installation_id)/,
  },
};

describe.each(CLIS)('$id', (cli) => testUsersFiles(cli, HABITS[cli.id]));
