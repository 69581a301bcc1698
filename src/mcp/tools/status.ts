import * as z from 'zod';
import { truncate } from '../../base/text.ts';
import type { Store } from '../../core/journal/store.ts';
import type { StatusReader } from '../../core/status.ts';
import { listAll } from '../../protocol/pages.ts';
import { GatewayStatus } from '../../protocol/status.ts';
import { qualifiedName } from '../../protocol/words/tool-names.ts';
import { defineTool } from './tool.ts';

const PROMPT_EXCERPT_LENGTH = 500;

const Status = GatewayStatus.pick({
  uptime_seconds: true,
  threads: true,
  providers: true,
  channels: true,
}).extend({
  mcp_servers: z.array(z.object({ name: z.string(), state: z.string() })),
  followups: z.array(
    z.object({
      schedule_id: z.string(),
      scheduled_for: z.string(),
      prompt: z.string(),
      reason: z.string().nullable(),
      watching: z.string().optional(),
    }),
  ),
  current_context: z.object({
    thread_id: z.string(),
    run_id: z.string(),
    channel: z.string(),
    sender: z.string().nullable(),
    agent_id: z.string(),
    workspace_dir: z.string(),
    sandboxed: z.boolean(),
  }),
});

export function statusTool(readStatus: StatusReader, store: Store) {
  return defineTool({
    name: 'status',
    description:
      'Tells you which thread, run, channel and workspace you are in, lists the follow-ups ' +
      "pending on this thread, and gives the state of the gateway and the user's MCP servers.",
    input: z.object({}),
    output: Status,
    annotations: { readOnlyHint: true, openWorldHint: false },
    async run(_args, { grant }) {
      const { uptime_seconds, threads, providers, channels, mcp_servers } = await readStatus();
      const followups = await listAll(
        (query) => store.followups.listPending({ ...query, thread_id: grant.threadId }),
        (page) => page.followups,
      );
      return {
        uptime_seconds,
        threads,
        providers,
        channels,
        // A server's last error is left out: it may speak of another thread's work.
        mcp_servers: mcp_servers.map(({ name, state }) => ({ name, state })),
        followups: followups.map(({ schedule_id, scheduled_for, prompt, reason, watch }) => ({
          schedule_id,
          scheduled_for,
          prompt: truncate(prompt, PROMPT_EXCERPT_LENGTH),
          reason,
          ...(watch && { watching: qualifiedName(watch) }),
        })),
        current_context: {
          thread_id: grant.threadId,
          run_id: grant.runId,
          channel: grant.channel,
          sender: grant.sender,
          agent_id: grant.agentId,
          workspace_dir: grant.workspaceDir,
          sandboxed: grant.sandboxed ?? false,
        },
      };
    },
  });
}
