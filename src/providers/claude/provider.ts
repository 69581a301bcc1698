import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Provider, SessionSpec } from '../../core/agents/provider.ts';
import type { ActiveTurn } from '../active-turn.ts';
import { type CliDriver, CliSession } from '../cli-session.ts';
import { type Launch, modelArgs, type ProviderContext } from '../launch.ts';
import { claudeBypassArgs } from '../proxy-bypass.ts';
import { shellHook } from '../shell-env.ts';
import { ClaudeConversation } from './conversation.ts';
import { QUESTION_TOOL } from './requests.ts';

/** These would act after the run has ended, or wait on a dialogue that nobody sees. */
const WITHHELD_TOOLS = [
  'ScheduleWakeup',
  'CronCreate',
  'CronDelete',
  'CronList',
  'Monitor',
  'RemoteTrigger',
  'Workflow',
  'EnterPlanMode',
  'ExitPlanMode',
];

/** A tool that is not offered cannot be let through by the user's own allow rules. */
const READ_ONLY_TOOLS = [
  'Read',
  'Glob',
  'Grep',
  'WebSearch',
  'WebFetch',
  'ToolSearch',
  'Skill',
  QUESTION_TOOL,
];

/** Given any other, Claude Code only writes a warning that nobody would read. */
const EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max'];

const driver: CliDriver = {
  facts: {
    name: 'Claude Code',
    install: 'npm install -g @anthropic-ai/claude-code',
    login: 'Run `claude auth login`, or set ANTHROPIC_API_KEY for the gateway.',
  },
  prepare,
  converse: (spec, send) => new ClaudeConversation(spec, send),
};

export function claudeProvider(context: ProviderContext): Provider {
  return {
    needsHistory: (token) => token === null,
    open: (spec) => new CliSession(context, spec, driver),
    terminalArgs: (token, agent, garyx) => [
      '--resume',
      token,
      ...modelArgs(agent),
      ...(garyx ? [`--mcp-config=${JSON.stringify({ mcpServers: { garyx } })}`] : []),
    ],
  };
}

async function prepare(spec: SessionSpec, turn: ActiveTurn): Promise<Launch> {
  const { agent, resumeToken } = spec;
  const instructionsPath = join(spec.scratchDir, 'instructions.md');
  await writeFile(instructionsPath, spec.instructions, { mode: 0o600 });
  await mkdir(spec.attachmentsDir, { recursive: true, mode: 0o700 });

  const args = [
    ...claudeBypassArgs(spec),
    ...agent.args,
    '--print',
    '--input-format=stream-json',
    '--output-format=stream-json',
    '--verbose',
    '--include-partial-messages',
    '--strict-mcp-config',
    // Even `full` answers each request, since root may not bypass them outside a declared sandbox.
    '--permission-mode=default',
    '--permission-prompt-tool=stdio',
    `--disallowedTools=${WITHHELD_TOOLS.join(',')}`,
    `--add-dir=${spec.attachmentsDir}`,
    `--append-system-prompt-file=${instructionsPath}`,
    // Otherwise a resumed session would keep its first system prompt.
    '--system-prompt-snapshot=off',
    ...modelArgs(agent),
  ];
  if (agent.permission_mode === 'read_only') args.push(`--tools=${READ_ONLY_TOOLS.join(',')}`);
  if (agent.effort && EFFORTS.includes(agent.effort)) args.push(`--effort=${agent.effort}`);
  else if (agent.effort) turn.ignoreEffort(EFFORTS);
  if (resumeToken) args.push(`--resume=${resumeToken}`);

  const hook = await shellHook(spec, 'CLAUDE_ENV_FILE');
  // A background task would finish, and start a turn of its own, with no run to hold it.
  return { args, env: { ...turn.env, ...hook, CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1' } };
}
