import { isDeepStrictEqual } from 'node:util';
import MiniSearch from 'minisearch';
import { stemmer } from 'stemmer';
import { objectOr } from '../../base/json.ts';
import type { Listed } from './members.ts';

/** The library ranks by how many of a query's words match, and these would count as much as any. */
const FILLERS = /^(an?|the|of|to|in|on|at|for|with|from|by|and|or|is|are|my|this|that)$/i;

/** Agents and clients differ in their tools, but each one's runs nearly always have the same. */
const MAX_KEPT_INDEXES = 4;

/** Gives the matches, best first. */
export type ToolIndex = (query: string, server?: string) => Listed[];

/** The last used comes first. */
let kept: { tools: readonly Listed[]; index: Promise<MiniSearch> }[] = [];

export async function indexTools(tools: readonly Listed[]): Promise<ToolIndex> {
  const same = kept.find((one) => isDeepStrictEqual(one.tools, tools));
  const entry = { tools, index: same?.index ?? buildIndex(tools) };
  kept = [entry, ...kept.filter((one) => one !== same)].slice(0, MAX_KEPT_INDEXES);
  const index = await entry.index;

  return (query, server) => {
    const named = tools.filter(({ item }) => item.name === query.trim());
    const matches = index.search(query).flatMap(({ id }) => tools[id] ?? []);
    return [...new Set([...named, ...matches])].filter(
      (one) => one.server === (server ?? one.server),
    );
  };
}

async function buildIndex(tools: readonly Listed[]): Promise<MiniSearch> {
  const index = new MiniSearch({
    fields: ['name', 'description', 'parameters'],
    tokenize: wordsOf,
    processTerm: remembering(termOf),
    searchOptions: { processTerm: termOf, boost: { name: 2, parameters: 0.5 } },
  });
  const documents = tools.map(({ item: { name, title, description, inputSchema } }, id) => ({
    id,
    name: `${name} ${title ?? ''}`,
    description,
    parameters: Object.entries(objectOr(objectOr(inputSchema).properties))
      .map(([key, schema]) => `${key} ${objectOr(schema).description ?? ''}`)
      .join(' '),
  }));
  // In chunks, so that thousands of tools hold up nothing else.
  await index.addAllAsync(documents, { chunkSize: 100 });
  return index;
}

function termOf(word: string): string | null {
  return FILLERS.test(word) ? null : stemmer(word);
}

/** Tools use the same words over and over, and finding a word's stem is slow. */
function remembering(find: typeof termOf): typeof termOf {
  const terms = new Map<string, string | null>();
  return (word) => {
    if (!terms.has(word)) terms.set(word, find(word));
    return terms.get(word) ?? null;
  };
}

/** Also splits `listPages` and `list_pages`. */
function wordsOf(text: string): string[] {
  return text.replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2').match(/[\p{L}\p{N}]+/gu) ?? [];
}
