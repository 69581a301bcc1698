import type { LiveConfig } from '../../config/live.ts';
import { sandboxOf } from '../../config/sandbox/sandbox.ts';
import type { AgentConfig } from '../../config/schema/agents.ts';
import type { Thread } from '../../protocol/threads.ts';
import type { Agents } from '../agents/agents.ts';
import type { SessionRequest } from '../agents/sessions.ts';
import type { Attachments } from '../files/attachments/attachments.ts';
import { SANDBOX_NOTE, systemNote } from './prompts.ts';

export interface SessionSources {
  config: LiveConfig;
  agents: Agents;
  attachments: Attachments;
  gatewayUrl(): string;
}

/** All that a thread's CLI is started with. */
export function sessionRequest(
  { config, agents, attachments, gatewayUrl }: SessionSources,
  thread: Thread,
  agent: AgentConfig,
  resumeToken: string | null,
): SessionRequest {
  const { thread_id: threadId, agent_id: agentId, workspace_dir: workspaceDir } = thread;
  const notes = [systemNote(thread), agent.sandbox && SANDBOX_NOTE, agent.system_prompt];
  return {
    threadId,
    agentId,
    agent,
    sandboxKey: sandboxOf(config.current, thread)?.key,
    workspaceDir,
    resumeToken,
    env: {
      ...agents.environment(agent, new URL(gatewayUrl()).hostname),
      PWD: workspaceDir,
      GARYX_THREAD_ID: threadId,
      GARYX_AGENT_ID: agentId,
    },
    instructions: notes.filter(Boolean).join('\n\n'),
    attachmentsDir: attachments.folderOf(threadId),
  };
}
