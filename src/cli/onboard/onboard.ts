import { type Command, Option } from 'commander';
import { PLATFORM_NAMES } from '../../protocol/platforms.ts';
import { JSON_OPTION } from '../shared/output.ts';
import type { OnboardFlags } from './flags.ts';

export function addOnboardCommand(program: Command): void {
  program
    .command('onboard')
    .description('set up an agent, MCP servers, search and a chat, and make a test run')
    .option('--agent <id>', 'the default agent; by default, the first that is logged in')
    .option('--sandbox', 'run agents in a sandbox')
    .option('--import-mcp', 'take the MCP servers that your other tools have')
    .option('--search-key <key>', "a Gemini API key, or '${VARIABLE}'")
    .addOption(new Option('--channel <platform>', 'add a chat account').choices(PLATFORM_NAMES))
    .option('--token <token>', "its bot token, or '${VARIABLE}'")
    .option('--app-token <token>', "Slack's app-level token, or '${VARIABLE}'")
    .option('--api-base <url>', "the root of the chat service's API, if not the usual")
    .option('--owner <id...>', 'your user id there, so that you need no pairing')
    .option('--notify [url]', "send alerts to the owner's chat, or to this URL")
    .option('--service', 'install and start the service')
    .option('--no-test', 'make no test run')
    .option('-y, --yes', 'ask nothing, as without a terminal: do only what the flags say')
    .option(...JSON_OPTION)
    .action(async (flags: OnboardFlags) => (await import('./steps.ts')).onboard(flags));
}
