import type { Provider, SessionSpec } from '../../core/agents/provider.ts';
import { COMPACT } from '../../protocol/offers.ts';
import type { ActiveTurn } from '../active-turn.ts';
import { kindOfStatus } from '../failures.ts';
import { type Launch, modelArgs, type ProviderContext } from '../launch.ts';
import { type Dialect, plainAcp, Tokens, withCacheApart } from './dialect.ts';
import { hasFinishedNoTurn, openAcpSession } from './provider.ts';

/** These would act after the run has ended, or wait on a dialogue that nobody sees. */
const WITHHELD_TOOLS = [
  ...['cron_create', 'cron_list', 'cron_delete', 'loop_wakeup', 'monitor'],
  ...['get_goal', 'update_goal', 'ask_user_question', 'enter_plan_mode', 'exit_plan_mode'],
];

/** An excluded tool cannot be let through by the user's own allow rules. */
const WRITING_TOOLS = [
  ...['run_shell_command', 'write_file', 'edit', 'notebook_edit', 'save_memory'],
  ...['enter_worktree', 'exit_worktree'],
];

const facts = {
  name: 'Qwen Code',
  install: 'npm install -g @qwen-code/qwen-code',
  login: 'Run `qwen` in a terminal and choose a provider with /auth.',
};

const dialect: Dialect = {
  ...plainAcp,
  connectsOnOpening: true,
  takesModelAsArgument: true,
  lacksArguments: ({ _meta }) => _meta?.phase === 'preparing',
  identify: ({ _meta }, turn) =>
    turn.splitToolName(String(_meta?.toolName ?? 'tool'), (server) => `mcp__${server}__`),
  modelName: (listed) => listed.replace(/^\$runtime\|[^|]*\||\([\w-]+\)$/g, ''),
  offerAs({ name, _meta }) {
    if (name === 'compress') return COMPACT;
    return _meta?.source === 'skill-dir-command' ? name : undefined;
  },
  tokensIn: ({ _meta }) => Tokens.safeParse(_meta?.usage).data,
  usageOf: withCacheApart,

  readFailure(error) {
    const reported = plainAcp.readFailure(error);
    const [, status] = /^([45]\d\d) /.exec(reported.cause) ?? [];
    return status ? { ...reported, kind: kindOfStatus(Number(status)) } : reported;
  },
};

export function qwenProvider(context: ProviderContext): Provider {
  return {
    needsHistory: hasFinishedNoTurn,
    open: (spec) => openAcpSession(context, spec, { facts, dialect, prepare }),
  };
}

async function prepare({ agent, attachmentsDir }: SessionSpec, turn: ActiveTurn): Promise<Launch> {
  const excluded = [
    ...WITHHELD_TOOLS,
    ...(agent.permission_mode === 'read_only' ? WRITING_TOOLS : []),
  ];
  const args = [
    '--acp',
    // This switches the user's own servers off.
    ...[...turn.servers.keys()].map((name) => `--allowed-mcp-server-names=${name}`),
    // Left to itself, it has a model judge each request in the user's place.
    `--approval-mode=${agent.permission_mode === 'full' ? 'yolo' : 'default'}`,
    ...excluded.map((tool) => `--exclude-tools=${tool}`),
    `--include-directories=${attachmentsDir}`,
    ...modelArgs(agent),
  ];
  const env = {
    ...turn.env,
    QWEN_CODE_NO_RELAUNCH: 'true',
    // Otherwise it connects in the background, and the model may start without its tools.
    QWEN_CODE_LEGACY_MCP_BLOCKING: '1',
    // Otherwise it gives up on a call after five minutes of silence.
    QWEN_CODE_MCP_TOOL_IDLE_TIMEOUT_MS: '0',
  };
  return { args, env };
}
