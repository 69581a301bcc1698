// What a frozen gateway had around it. Paths and addresses differ from run to run, so the frozen
// files have a {{placeholder}} for each of `values`.
import { fileURLToPath } from 'node:url';
import { Slack } from '../channels/support/slack.ts';
import { Telegram } from '../channels/support/telegram.ts';
import { AuthorizationServer } from '../mcp/fixtures/authorization-server.ts';
import { heldAgent } from '../support/gateway.ts';
import { scratchDir } from '../support/scratch.ts';

/** No text encoding carries these bytes unharmed. */
export const BYTES = Buffer.from('89504e470d0a1a0a00fffe80275c', 'hex');

export async function startSurroundings(databaseUrl?: string) {
  const telegram = await new Telegram(Date).start();
  const slack = await new Slack(Date).start();
  const authority = await new AuthorizationServer().start();
  const home = scratchDir();
  const values = {
    home,
    telegram: telegram.url,
    slack: slack.url,
    issuer: authority.issuer,
    vault: new URL(authority.resource).origin,
    held_agent: heldAgent().args[0],
    acp_agent: fileURLToPath(new URL('../providers/small-agent.mjs', import.meta.url)),
    ...(databaseUrl && { database: databaseUrl }),
  };
  return { telegram, slack, authority, values, env: { HOME: home, GARYX_HOME: `${home}/.garyx` } };
}
