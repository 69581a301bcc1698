import type { AgentCapabilities, ContentBlock, McpServer } from '@agentclientprotocol/sdk';
import type { TurnInput } from '../../core/agents/provider.ts';
import type { ActiveTurn } from '../active-turn.ts';
import { base64Of, isImage, textsOf } from '../attachments.ts';
import { bridged } from '../bridge/entry.ts';

const pairs = (record: Record<string, string>) =>
  Object.entries(record).map(([name, value]) => ({ name, value }));

/** The turn's servers, behind the stdio bridge where the agent lacks their transport. */
export function serversOf(turn: ActiveTurn, agent: AgentCapabilities): McpServer[] {
  return [...turn.servers].map(([name, entry]) => {
    if (entry.type === 'stdio') {
      return { name, command: entry.command, args: entry.args, env: pairs(entry.env) };
    }
    const { type, url, headers } = entry;
    if (agent.mcpCapabilities?.[type]) return { type, name, url, headers: pairs(headers) };
    const { env, ...program } = bridged(entry);
    return { name, ...program, env: pairs(env) };
  });
}

/** `instructions` are for an agent that takes no system prompt. */
export async function promptOf(
  input: TurnInput,
  agent: AgentCapabilities,
  instructions: string | undefined,
): Promise<ContentBlock[]> {
  const texts = textsOf(input);
  if (instructions) texts.unshift(`<instructions>\n${instructions}\n</instructions>\n\n`);
  // Agents run such a prompt as a command of their own, and Gemini CLI also forgets it.
  if (/^\s*[/$?]/.test(texts[0] ?? '')) texts.unshift('[A message from the user follows.]\n\n');

  const images = agent.promptCapabilities?.image ? input.attachments.filter(isImage) : [];
  const blocks: ContentBlock[] = [];
  for (const image of images) {
    blocks.push({ type: 'image', mimeType: image.media_type, data: await base64Of(image) });
  }
  return [...blocks, ...texts.map((text) => ({ type: 'text', text }) as const)];
}
