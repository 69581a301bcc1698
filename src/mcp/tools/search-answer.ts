// Turns a reply of Gemini's generateContent into an answer with citation marks.
import * as z from 'zod';
import { GaryxError } from '../../protocol/errors.ts';

/** The API leaves out whatever is zero or empty. */
const Index = z.int().min(0).default(0);
const listOf = <Item extends z.ZodType>(item: Item) => z.array(item).default([]);

const Grounding = z.object({
  webSearchQueries: listOf(z.string()),
  groundingChunks: listOf(
    z.object({ web: z.object({ uri: z.string(), title: z.string() }).partial().optional() }),
  ),
  groundingSupports: listOf(
    z.object({
      segment: z.object({ partIndex: Index, endIndex: Index }).optional(),
      groundingChunkIndices: listOf(z.int()),
    }),
  ),
});
type Grounding = z.infer<typeof Grounding>;

const Part = z.object({ text: z.string().default(''), thought: z.boolean().optional() });

const Reply = z.object({
  candidates: listOf(
    z.object({
      content: z.object({ parts: listOf(Part) }).prefault({}),
      finishReason: z.string().default('STOP'),
      groundingMetadata: Grounding.prefault({}),
    }),
  ),
  promptFeedback: z.object({ blockReason: z.string().optional() }).optional(),
  modelVersion: z.string().optional(),
});

export function readAnswer(body: unknown, model: string) {
  const reply = Reply.safeParse(body).data;
  const fail = (message: string) => new GaryxError('unavailable', message);
  if (!reply) throw fail('The reply is not one of the Gemini API. Check gateway.search.base_url.');

  const [candidate] = reply.candidates;
  const blocked = reply.promptFeedback?.blockReason;
  if (blocked) throw fail(`Gemini refused this query (${blocked}). Try other words.`);
  if (!candidate?.content.parts.some((part) => !part.thought && part.text.trim())) {
    const reason = candidate?.finishReason ?? 'STOP';
    const outcome = reason === 'STOP' ? 'found nothing' : `ended without an answer (${reason})`;
    throw fail(`The search ${outcome}. Try other words.`);
  }

  const { content, finishReason, groundingMetadata: grounding } = candidate;
  const { sources, numbers } = numberSources(grounding);
  const cited = content.parts.map((part, partIndex) => {
    if (part.thought) return '';
    const marks = grounding.groundingSupports.flatMap(({ segment, groundingChunkIndices }) => {
      if (segment?.partIndex !== partIndex || segment.endIndex === 0) return [];
      const cites = groundingChunkIndices.flatMap((chunk) => numbers[chunk] ?? []);
      return { end: segment.endIndex, numbers: cites };
    });
    return withMarks(part.text, marks);
  });
  return {
    answer: cited.join('').trim(),
    sources,
    queries: grounding.webSearchQueries.filter(Boolean),
    grounded: sources.length > 0,
    truncated: finishReason !== 'STOP',
    model: reply.modelVersion || model,
  };
}

/** One source for each URL, and for each chunk the number of its source. */
function numberSources({ groundingChunks }: Grounding) {
  const sources: { title: string; url: string }[] = [];
  const numbers = groundingChunks.map(({ web }) => {
    if (!web?.uri) return undefined;
    const known = sources.findIndex(({ url }) => url === web.uri);
    return known >= 0 ? known + 1 : sources.push({ title: web.title || web.uri, url: web.uri });
  });
  return { sources, numbers };
}

/** `end` counts UTF-8 bytes, not characters. */
function withMarks(text: string, marks: { end: number; numbers: number[] }[]): string {
  const bytes = Buffer.from(text);
  const numbersAt = new Map<number, Set<number>>();
  for (const { end, numbers } of marks) {
    let at = Math.min(end, bytes.length);
    while (isContinuation(bytes[at])) at++;
    numbersAt.set(at, new Set([...(numbersAt.get(at) ?? []), ...numbers]));
  }

  let marked = '';
  let start = 0;
  for (const [end, numbers] of [...numbersAt].sort(([a], [b]) => a - b)) {
    const labels = [...numbers].sort((a, b) => a - b).map((number) => `[${number}]`);
    marked += bytes.toString('utf8', start, end) + labels.join('');
    start = end;
  }
  return marked + bytes.toString('utf8', start);
}

function isContinuation(byte = 0): boolean {
  return (byte & 0xc0) === 0x80;
}
