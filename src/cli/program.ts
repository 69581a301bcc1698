import { Command } from 'commander';
import { VERSION } from '../package.ts';
import { guardOutput } from './shared/output.ts';

/** Only the group in use is loaded, so that no command pays for another's libraries. */
const GROUPS = new Map<string, () => Promise<(program: Command) => void>>([
  ['onboard', async () => (await import('./onboard/onboard.ts')).addOnboardCommand],
  ['doctor', async () => (await import('./doctor.ts')).addDoctorCommand],
  ['gateway', async () => (await import('./gateway/gateway.ts')).addGatewayCommands],
  ['status', async () => (await import('./status.ts')).addStatusCommand],
  ['chat', async () => (await import('./chat/chat.ts')).addChatCommand],
  ['thread', async () => (await import('./thread/thread.ts')).addThreadCommands],
  ['runs', async () => (await import('./runs.ts')).addRunsCommand],
  ['run', async () => (await import('./changes.ts')).addRunCommands],
  ['followup', async () => (await import('./followup.ts')).addFollowupCommands],
  ['approval', async () => (await import('./approval.ts')).addApprovalCommands],
  ['automation', async () => (await import('./automation/automation.ts')).addAutomationCommands],
  ['commands', async () => (await import('./commands.ts')).addCommandsCommands],
  ['usage', async () => (await import('./usage.ts')).addUsageCommand],
  ['mcp', async () => (await import('./mcp/mcp.ts')).addMcpCommands],
  ['channels', async () => (await import('./channels/channels.ts')).addChannelCommands],
  ['message', async () => (await import('./channels/message.ts')).addMessageCommand],
  ['console', async () => (await import('./console.ts')).addConsoleCommand],
  ['node', async () => (await import('./node.ts')).addNodeCommands],
  ['migrate', async () => (await import('./migrate.ts')).addMigrateCommand],
  ['token', async () => (await import('./token.ts')).addTokenCommands],
  ['config', async () => (await import('./config.ts')).addConfigCommands],
  ['logs', async () => (await import('./logs.ts')).addLogsCommands],
  ['backup', async () => (await import('./backup.ts')).addBackupCommands],
]);

export async function runProgram(args: string[]): Promise<void> {
  guardOutput();
  const program = new Command('garyx')
    .description('A local-first gateway that gives each coding-agent run its own MCP endpoint.')
    .version(VERSION)
    .enablePositionalOptions()
    .showHelpAfterError('Add --help to see the usage.');

  try {
    const group = GROUPS.get(args[0] ?? '');
    for (const load of group ? [group] : GROUPS.values()) (await load())(program);
    await program.parseAsync(args, { from: 'user' });
  } catch (error) {
    (await import('./shared/failure.ts')).reportFailure(error);
    process.exitCode = 1;
  }
}
