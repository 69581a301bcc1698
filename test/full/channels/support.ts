import { startChat } from '../../channels/support/rig.ts';
import { cleanUpLater } from '../../support/scratch.ts';
import { agentConfig, claude } from '../support/clis.ts';
import { ScriptedModel } from '../support/model/server.ts';

/** The clock runs fast while a test waits, and a real CLI does not. */
const PATIENT = { timeout_seconds: 1_000_000, stall_seconds: 1_000_000 };

/** As `startChat`, with the real Claude Code on the scripted model as the account's agent. */
export async function startChatWithClaude(platform, settings = {}, mcp_servers = {}) {
  const model = await ScriptedModel.start();
  cleanUpLater(() => model.close());
  const rig = await startChat(platform);
  const agents = { claude: agentConfig(claude, model.url, PATIENT) };
  const rest = { agents, mcp_servers, gateway: { approval_timeout_seconds: 86_400 } };
  await rig.gateway.writeConfig(rig.configOf({ agent_id: 'claude', ...settings }, rest));
  for (const name of Object.keys(mcp_servers)) await rig.gateway.client.mcpServers.check(name);
  return { ...rig, model };
}
