import * as z from 'zod';
import { type JsonObject, objectOr } from '../../base/json.ts';
import { parseJson, type RawJson } from '../../base/raw-json.ts';
import type { Followups } from '../../core/followups/followups.ts';
import type { Watches } from '../../core/followups/watches/watches.ts';
import { Watch } from '../../protocol/followups.ts';
import { NO_REPLY } from '../../protocol/replies/no-reply.ts';
import { defineTool } from './tool.ts';

const LONGEST_DELAY_SECONDS = 30 * 86_400;
const DELAY_RANGE = `must be a number of seconds from 1 to ${LONGEST_DELAY_SECONDS} (30 days)`;

export function scheduleFollowupTool(followups: Followups, watches: Watches) {
  return defineTool({
    name: 'schedule_followup',
    description:
      'Wakes you in this same conversation after a delay, even if the gateway restarts. Use it ' +
      'for anything that must happen later, then end your turn. It fires once. A second call in ' +
      `the same turn replaces the first. If you wake with nothing to report, answer ${NO_REPLY}.`,
    input: z.strictObject({
      delay_seconds: z
        .number(DELAY_RANGE)
        .min(1)
        .max(LONGEST_DELAY_SECONDS)
        .describe(`From 1 to ${LONGEST_DELAY_SECONDS} (30 days).`),
      prompt: z.string().trim().min(1).max(32_000).describe('What you will be told on waking.'),
      reason: z.string().max(1000).optional().describe('A few words on why, for the user to see.'),
      watch: Watch.optional().describe(
        'Has the gateway call a read-only tool at intervals, at no cost in tokens, and wake you ' +
          'with the result once it changes. delay_seconds is then the deadline.',
      ),
    }),
    output: z.object({
      schedule_id: z.string(),
      scheduled_for: z.string(),
      replaced_previous: z.boolean(),
    }),
    annotations: { readOnlyHint: false, destructiveHint: false, openWorldHint: false },
    async run({ delay_seconds, prompt, reason, watch: asked }, { grant, signal, written }) {
      const watch = asked && { ...asked, arguments: watchedArguments(written) };
      const watching = watch && { watch, state: await watches.baseline(grant, watch, signal) };
      const { followup, replacedPrevious } = await followups.schedule(grant, {
        delaySeconds: delay_seconds,
        prompt,
        reason: reason || null,
        watching,
      });
      const { schedule_id, scheduled_for } = followup;
      return { schedule_id, scheduled_for, replaced_previous: replacedPrevious };
    },
  });
}

/** They are another server's, so their numbers keep every digit. */
function watchedArguments({ text }: RawJson): JsonObject {
  const { watch } = objectOr(parseJson(text));
  return objectOr(objectOr(watch).arguments);
}
