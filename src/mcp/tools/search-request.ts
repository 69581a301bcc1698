// One call of Gemini's generateContent with Google Search, bounded in tries, time and size.

import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { backoffMs } from '../../base/backoff.ts';
import { formatBytes, MiB } from '../../base/bytes.ts';
import { tryParseJson } from '../../base/json.ts';
import { readAtMost } from '../../base/read.ts';
import { formatDuration, oneLine } from '../../base/text.ts';
import type { SearchConfig } from '../../config/schema/gateway.ts';
import { reasonOf } from '../../net/failure.ts';
import type { Fetch } from '../../net/network.ts';
import { GaryxError } from '../../protocol/errors.ts';

const MAX_TRIES = 3;
const MAX_REPLY_BYTES = 4 * MiB;
/** An agent is waiting. If Gemini asks for a longer pause, the agent is told instead. */
const LONGEST_PAUSE_MS = 10_000;
const PATIENCE = { totalMs: 90_000, firstPauseMs: 500 };

const ErrorReply = z.object({
  error: z.object({
    message: z.string().default(''),
    status: z.string().optional(),
    details: z
      .array(
        z.object({
          reason: z.string().optional(),
          retryDelay: z.string().optional(),
          violations: z.array(z.object({ quotaId: z.string().optional() })).default([]),
        }),
      )
      .catch([]),
  }),
});
type ApiError = z.infer<typeof ErrorReply>['error'];

const ADVICE = new Map([
  [401, 'Check gateway.search.api_key.'],
  [402, "The prepaid credit of the key's project is used up."],
  [403, 'The key may not use this API or model. Check gateway.search.api_key.'],
  [404, 'Check gateway.search.model and gateway.search.base_url.'],
]);

interface FailedTry {
  problem: string;
  /** The least pause before another try. Undefined if no other try can succeed. */
  retryAfterMs?: number;
}

/** Resolves with the JSON of a successful reply. */
export async function askGemini(
  fetch: Fetch,
  query: string,
  settings: Required<SearchConfig>,
  signal: AbortSignal,
  { totalMs, firstPauseMs } = PATIENCE,
): Promise<unknown> {
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), totalMs);
  const either = AbortSignal.any([signal, deadline.signal]);
  try {
    for (let tries = 1; ; tries++) {
      const outcome = await attempt(fetch, query, settings, either);
      if ('reply' in outcome) return outcome.reply;

      const { problem, retryAfterMs = Infinity } = outcome;
      if (tries === MAX_TRIES || retryAfterMs > LONGEST_PAUSE_MS) {
        const message = `Search failed${tries > 1 ? ` after ${tries} tries` : ''}. ${problem}`;
        throw new GaryxError('unavailable', message);
      }
      const pauseMs = backoffMs(tries, firstPauseMs) * (1 + Math.random() / 2);
      await sleep(Math.max(retryAfterMs, pauseMs), undefined, { signal: either });
    }
  } catch (error) {
    signal.throwIfAborted();
    if (!deadline.signal.aborted) throw error;
    const limit = formatDuration(totalMs);
    throw new GaryxError('unavailable', `Search failed. Gemini gave no answer within ${limit}.`);
  } finally {
    clearTimeout(timer);
  }
}

async function attempt(
  fetch: Fetch,
  query: string,
  { api_key, model, base_url }: Required<SearchConfig>,
  signal: AbortSignal,
): Promise<{ reply: unknown } | FailedTry> {
  const root = base_url.replace(/\/+(v1beta\/*)?$/, '');
  const name = encodeURIComponent(model.replace(/^models\//, ''));
  try {
    const response = await fetch(`${root}/v1beta/models/${name}:generateContent`, {
      method: 'POST',
      // The key goes in a header, to stay out of logs, and follows no redirect.
      headers: { 'content-type': 'application/json', 'x-goog-api-key': api_key },
      redirect: 'manual',
      body: JSON.stringify({
        contents: [{ role: 'user', parts: [{ text: query }] }],
        tools: [{ googleSearch: {} }],
        store: false,
      }),
      signal,
    });
    const text = (await readAtMost(response.body, MAX_REPLY_BYTES))?.toString();
    if (text === undefined) {
      return { problem: `The reply is larger than the limit of ${formatBytes(MAX_REPLY_BYTES)}.` };
    }
    // An error may echo the request, and its text is cut to length before anything redacts it.
    if (!response.ok) return explainRefusal(response, tryParseJson(text.replaceAll(api_key, '…')));
    return { reply: tryParseJson(text) };
  } catch (error) {
    signal.throwIfAborted();
    return { problem: `Cannot reach ${new URL(root).host} (${reasonOf(error)}).`, retryAfterMs: 0 };
  }
}

function explainRefusal({ status, headers }: Response, body: unknown): FailedTry {
  const error = ErrorReply.safeParse(body).data?.error ?? { message: '', details: [] };
  const label = [`HTTP ${status}`, error.status].filter(Boolean).join(' ');
  const said = `Gemini answered ${label}${error.message && `: "${oneLine(error.message, 500)}"`}.`;
  const failure = (advice: string, retryAfterMs?: number) => ({
    problem: `${said} ${advice}`.trim(),
    retryAfterMs,
  });

  if (status === 429 && isFinalQuota(error)) {
    return failure('Trying again today will not help. Search needs a key of a billed project.');
  }
  if ([408, 429, 500, 502, 503, 504].includes(status)) {
    const waitMs = requestedWaitMs(error, headers);
    return failure(
      `Try again ${waitMs >= 1000 ? `in ${formatDuration(waitMs)}` : 'later'}.`,
      waitMs,
    );
  }
  if (error.details.some(({ reason }) => reason?.startsWith('API_KEY_'))) {
    return failure('Check gateway.search.api_key, or else GEMINI_API_KEY.');
  }
  if (error.status === 'FAILED_PRECONDITION') {
    return failure("In this region, the key's project needs billing.");
  }
  return failure(status < 400 ? 'Check gateway.search.base_url.' : (ADVICE.get(status) ?? ''));
}

function isFinalQuota({ message, details }: ApiError): boolean {
  const violations = details.flatMap((detail) => detail.violations);
  return (
    /limit: 0\b/.test(message) ||
    violations.some(({ quotaId = '' }) => /PerDay|Daily/.test(quotaId))
  );
}

function requestedWaitMs({ message, details }: ApiError, headers: Headers): number {
  const delay =
    details.find((detail) => detail.retryDelay)?.retryDelay ??
    /retry in ([\d.]+m?s)/i.exec(message)?.[1] ??
    headers.get('retry-after') ??
    '';
  return (Number.parseFloat(delay) || 0) * (delay.endsWith('ms') ? 1 : 1000);
}
