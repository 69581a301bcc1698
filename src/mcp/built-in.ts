import type { JsonObject } from '../base/json.ts';
import type { LiveConfig } from '../config/live.ts';
import type { Grant } from '../core/tools/grants.ts';
import type { ToolCalls } from '../core/tools/tool-calls.ts';
import { BUILT_IN_SERVER } from '../protocol/mcp-servers.ts';
import {
  argumentsOf,
  type Caller,
  checkArguments,
  type Description,
  type Service,
  toolNameOf,
  unknownTool,
  waitReporter,
} from './service.ts';
import type { BuiltInTool } from './tools/tool.ts';
import { methodNotFound } from './wire.ts';

interface BuiltInOptions {
  toolCalls: ToolCalls;
  tools: BuiltInTool[];
  config: LiveConfig;
  version: string;
}

/** The `garyx` server. */
export class BuiltInService implements Service {
  constructor(
    private readonly grant: Grant,
    private readonly options: BuiltInOptions,
  ) {}

  get serverInfo() {
    return { name: BUILT_IN_SERVER, version: this.options.version };
  }

  async describe(): Promise<Description> {
    return { serverInfo: this.serverInfo, capabilities: { tools: {} } };
  }

  async request(method: string, params: JsonObject, caller: Caller): Promise<JsonObject> {
    if (method === 'tools/call') return this.#call(params, caller);
    const { grant, options } = this;
    grant.onToolsListed();
    const isVisible = ({ name }: { name: string }) =>
      options.toolCalls.isVisible(grant, { server: BUILT_IN_SERVER, tool: name });
    return { tools: options.tools.map((tool) => tool.definition).filter(isVisible) };
  }

  async subscribe(): Promise<never> {
    throw methodNotFound('resources/subscribe');
  }

  /** Its tools never change. */
  watch(): void {}

  async #call(params: JsonObject, caller: Caller): Promise<JsonObject> {
    const { grant } = this;
    const { toolCalls, tools, config } = this.options;
    const name = toolNameOf(params);
    const args = argumentsOf(params);
    const call = {
      name: { server: BUILT_IN_SERVER, tool: name },
      arguments: args,
      caller,
      onStillWaiting: waitReporter(params, caller),
    };

    const result = await toolCalls.perform(grant, call, async () => {
      checkArguments(args);
      const tool = tools.find(({ definition }) => definition.name === name);
      if (!tool) throw unknownTool(BUILT_IN_SERVER, name);
      return tool.call(args, { grant, signal: caller.signal });
    });
    return config.redactor.forAgent({ ...result });
  }
}
