import * as z from 'zod';
import type { LiveConfig } from '../../config/live.ts';
import type { Budgets } from '../../core/usage/budgets.ts';
import { Network } from '../../net/network.ts';
import { GaryxError } from '../../protocol/errors.ts';
import { readAnswer } from './search-answer.ts';
import { askGemini } from './search-request.ts';
import { type BuiltInTool, defineTool } from './tool.ts';

const MAX_QUERY_LENGTH = 8000;

const SearchResult = z.object({
  answer: z.string().describe('[n] marks cite the nth source.'),
  sources: z.array(z.object({ title: z.string(), url: z.string() })),
  queries: z.array(z.string()).describe('The web searches that were run.'),
  grounded: z.boolean().describe("If false, the answer is the model's own, with no source."),
  truncated: z.boolean().describe('Whether the answer was cut short.'),
  model: z.string(),
});

export function searchTool(config: LiveConfig, budgets: Budgets): BuiltInTool {
  const { fetch } = new Network(config.env);
  return defineTool({
    name: 'search',
    description:
      'Search the web with Google, and get a short answer that cites its sources. Use it for anything recent or uncertain.',
    input: z.object({
      query: z.string().trim().min(1).max(MAX_QUERY_LENGTH).describe('A question, or keywords.'),
    }),
    output: SearchResult,
    annotations: { readOnlyHint: true, openWorldHint: true },
    async run({ query }, { grant, signal }) {
      const { api_key, ...settings } = config.current.gateway.search;
      if (!api_key) {
        throw new GaryxError(
          'unavailable',
          'Search needs a Gemini API key, from https://aistudio.google.com/apikey. The user can set GEMINI_API_KEY where the gateway starts, or run `garyx config set gateway.search.api_key <key>`.',
        );
      }
      await budgets.admitSearch(grant);
      const reply = await askGemini(fetch, query, { ...settings, api_key }, signal);
      return readAnswer(reply, settings.model);
    },
    toText,
  });
}

function toText(result: z.output<typeof SearchResult>): string {
  const sources = result.sources.map(({ title, url }, index) => `[${index + 1}] ${title}: ${url}`);
  return [
    result.answer,
    result.truncated && 'The answer was cut short.',
    result.grounded
      ? `Sources:\n${sources.join('\n')}`
      : 'Not grounded: no web source supports this answer.',
    result.queries.length > 0 && `Searched for: ${result.queries.join('; ')}`,
    `Model: ${result.model}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}
