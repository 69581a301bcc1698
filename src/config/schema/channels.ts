import * as z from 'zod';
import { PLATFORMS, type Platform, perPlatform } from '../../protocol/platforms.ts';
import { HttpUrl, Text, Token } from './values.ts';

function accountOn(platform: Platform) {
  const { credentials, userId } = PLATFORMS[platform];
  const SenderIds = z
    .array(z.string().regex(userId, "must be a user's id, not a name or a pattern"))
    .default([]);
  const tokens = Object.fromEntries(
    Object.entries(credentials).map(([key, { description }]) => [key, Token.describe(description)]),
  ) as { token: typeof Token };
  return z.object({
    enabled: z.boolean().default(true).describe('A disabled account never connects.'),
    agent_id: z.string().optional().describe('The agent of its new threads.'),
    workspace_dir: Text.optional().describe('The folder of its new threads.'),
    allow_from: SenderIds.describe('The ids of the users who may use it.'),
    owners: SenderIds.describe('The ids of the users who may also list and bind every thread.'),
    approvers: z
      .union(
        [z.enum(['members', 'owners']), SenderIds.unwrap()],
        'must be "members", "owners" or a list of ids',
      )
      .default('members')
      .describe(
        "Who may answer approvals besides the owners. Anything but `members` also keeps members in the account's folder and agents.",
      ),
    member_agents: z
      .array(z.string())
      .min(1)
      .optional()
      .describe("The agents that members may use. It also keeps them in the account's folder."),
    pairing: z.boolean().default(true).describe('Give a stranger who writes directly a code.'),
    require_mention: z.boolean().default(true).describe('In a group, answer only when addressed.'),
    earlier_messages: z
      .int()
      .min(0)
      .max(100)
      .default(30)
      .describe("How many of a group's earlier messages a run is given."),
    when_busy: z
      .enum(['queue', 'steer'])
      .default('queue')
      .describe('What a message does while its thread has a running run.'),
    streaming: z.boolean().default(true).describe('Show a reply and its tools while it runs.'),
    config: z
      .object({
        ...tokens,
        api_base: HttpUrl.optional().describe("The root of the platform's API."),
      })
      .describe('How to reach the platform.'),
  });
}

export const ACCOUNT_CONFIGS = perPlatform(accountOn);
export type AccountConfig = z.infer<ReturnType<typeof accountOn>> & {
  config: { app_token?: string };
};

export const ChannelsConfig = z.object(
  perPlatform((platform) => {
    const { title } = PLATFORMS[platform];
    const account: z.ZodType<AccountConfig> = ACCOUNT_CONFIGS[platform];
    const accounts = z.record(z.string(), account).default({}).describe(`${title} bots, by id.`);
    return z.object({ accounts }).optional().describe(`${title}.`);
  }),
);
