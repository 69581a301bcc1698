// Two tools that stand for hundreds: one finds a tool and gives its schema, and one calls it.

import * as z from 'zod';
import { type JsonObject, objectOr, tryParseJson } from '../../base/json.ts';
import { nearestValue, parseJson, RawJson, stringifyJson } from '../../base/raw-json.ts';
import { truncate } from '../../base/text.ts';
import { toolFailure } from '../../core/tools/tool-results.ts';
import { argumentsOf } from '../service.ts';
import { jsonSchemaOf } from '../tools/tool.ts';
import { CODE, RpcError } from '../wire.ts';
import type { Listed, Members } from './members.ts';
import type { ToolIndex } from './search.ts';

const FIND = 'find_tools';
const CALL = 'call_tool';
export const ON_DEMAND_TOOLS = [FIND, CALL];

const SERVERS_NAMED_LENGTH = 2000;

const Query = z.object({
  query: z
    .string()
    .max(1000)
    .describe("What the tool should do, in a few words, or a tool's name."),
  server: z.string().optional().describe("Only this server's tools."),
  limit: z.int().min(1).max(20).default(5),
});

const Call = z.strictObject({
  name: z.string().describe(`As ${FIND} gave it.`),
  arguments: z
    .record(z.string(), z.unknown())
    .default({})
    .describe("As the tool's inputSchema asks."),
});

type CallTool = (name: string, args: RawJson) => Promise<JsonObject>;

export class OnDemand {
  #index: Promise<ToolIndex> | undefined;

  constructor(
    private readonly tools: Listed[],
    private readonly members: Members,
  ) {}

  get definitions(): JsonObject[] {
    return [
      {
        name: FIND,
        description:
          `Searches the user's tools, and gives the name and input schema of the best matches. Use it ` +
          `before you conclude that you cannot do something, then call a match with ${CALL}. ` +
          `The servers, with their numbers of tools: ${this.#servers}.`,
        inputSchema: jsonSchemaOf(Query),
        annotations: { readOnlyHint: true, openWorldHint: false },
      },
      {
        name: CALL,
        description: `Calls a tool that ${FIND} has found.`,
        inputSchema: jsonSchemaOf(Call),
      },
    ];
  }

  /** A model's mistake comes back as a result, which it can read and mend. */
  async call(tool: string, params: JsonObject, callTool: CallTool): Promise<JsonObject> {
    const args = argumentsOf(params);
    try {
      return await (tool === FIND ? this.#find(args) : unwrap(args, callTool));
    } catch (error) {
      if (error instanceof z.ZodError) return toolFailure(z.prettifyError(error));
      if (!(error instanceof RpcError) || error.code !== CODE.invalidParams) throw error;
      return toolFailure(`${error.message}\n${FIND} gives each tool's name and schema.`);
    }
  }

  get #servers(): string {
    const counts = new Map<string, number>();
    for (const { server } of this.tools) counts.set(server, (counts.get(server) ?? 0) + 1);
    const servers = [...counts].map(([server, count]) => `${server} (${count})`);
    return truncate(servers.join(', '), SERVERS_NAMED_LENGTH);
  }

  async #find(args: RawJson): Promise<JsonObject> {
    const { query, server, limit } = Query.parse(nearestValue(args));
    if (server !== undefined && !this.members.names.includes(server)) {
      return toolFailure(`There is no server "${server}". The servers: ${this.#servers}.`);
    }
    this.#index ??= import('./search.ts').then(({ indexTools }) => indexTools(this.tools));
    const found = (await this.#index)(query, server).slice(0, limit);
    const tools = found.map(({ item: { name, description, inputSchema, annotations } }) => ({
      name,
      description,
      inputSchema,
      annotations,
    }));
    const servers = [...new Set(found.map((one) => one.server))];
    const advice = tools.length > 0 ? await this.members.instructions(servers) : 'Try other words.';
    const texts = [stringifyJson({ tools }), advice].filter(Boolean);
    return { content: texts.map((text) => ({ type: 'text', text })) };
  }
}

/** The inner arguments go on as they were written. Some models write them inside a string. */
function unwrap(args: RawJson, callTool: CallTool): Promise<JsonObject> {
  const { arguments: written = {}, ...rest } = objectOr(parseJson(args.text, () => 'raw'));
  const outer = Object.entries(rest).map(([key, value]) => [key, nearestValue(value)]);
  const { name } = Call.parse(Object.fromEntries(outer));
  const inner = RawJson.of(written);
  const text = inner.text.startsWith('"') ? String(nearestValue(inner)).trim() : '';
  return callTool(name, tryParseJson(text) === undefined ? inner : new RawJson(text));
}
