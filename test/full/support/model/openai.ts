import { type Content, deltasOf, type ModelApi, newId, TOKENS, textsOf } from './api.ts';
import type { Entry } from './script.ts';

interface Tool {
  name?: string;
  /** Set on a namespace. */
  tools?: Tool[];
}

interface Body {
  input: { type: string; role?: string; content?: Content; output?: Content; tools?: Tool[] }[];
  tools?: Tool[];
}

const DEFAULT_NAMESPACE = 'functions';
const identifier = (name: string) => name.replace(/\W/g, '_');

/** The Responses API, for Codex. A tool in a namespace is named `<namespace>.<tool>` here. */
export const openai: ModelApi<Body> = {
  serves: (path) => path.endsWith('/responses'),

  entries: ({ input }) =>
    input.flatMap((item): Entry[] => {
      if (item.role === 'user') return textsOf(item.content).map((user) => ({ user }));
      return item.type.endsWith('_call_output')
        ? [{ result: textsOf(item.output).join('\n') }]
        : [];
    }),

  tools: ({ tools = [], input }) =>
    [...tools, ...input.flatMap((item) => item.tools ?? [])].flatMap(({ name, tools: members }) => {
      const prefix = name === DEFAULT_NAMESPACE ? '' : `${name}.`;
      return members?.map((member) => `${prefix}${member.name}`) ?? name ?? [];
    }),

  toolCall(use) {
    if ('shell' in use) return { name: 'exec_command', args: { cmd: use.shell } };
    if (!('server' in use)) return { name: use.tool, args: use.args };
    return { name: `mcp__${identifier(use.server)}.${identifier(use.tool)}`, args: use.args };
  },

  detour({ name, args }, body) {
    if (!openai.tools(body).includes('exec')) return undefined;
    const script = `
      const tool = ALL_TOOLS.find(({ name }) => name === '${name.replace('.', '__')}');
      const result = tool ? await tools[tool.name](${JSON.stringify(args)}) : 'NO_TOOL ${name}';
      text(result.content?.map((block) => block.text).join('\\n') ?? result.output ?? result);`;
    return { name: 'exec', args: script };
  },

  async *stream(reply) {
    const id = newId('resp');
    const done = (item: object) => ({ type: 'response.output_item.done', output_index: 0, item });

    yield { type: 'response.created', response: { id } };
    if ('say' in reply) {
      const item = { type: 'message', id: newId('msg'), role: 'assistant', content: [] };
      yield { type: 'response.output_item.added', output_index: 0, item };
      for await (const delta of deltasOf(reply)) {
        yield {
          type: 'response.output_text.delta',
          item_id: item.id,
          output_index: 0,
          content_index: 0,
          delta,
        };
      }
      yield done({ ...item, content: [{ type: 'output_text', text: reply.say }] });
    } else if (typeof reply.args === 'string') {
      yield done({
        type: 'custom_tool_call',
        call_id: newId('call'),
        name: reply.name,
        input: reply.args,
      });
    } else {
      const [name, namespace] = reply.name.split('.').reverse();
      const args = JSON.stringify(reply.args);
      yield done({
        type: 'function_call',
        call_id: newId('call'),
        namespace,
        name,
        arguments: args,
      });
    }
    const input = TOKENS.input + TOKENS.cached;
    const usage = {
      input_tokens: input,
      input_tokens_details: { cached_tokens: TOKENS.cached },
      output_tokens: TOKENS.output,
      total_tokens: input + TOKENS.output,
    };
    yield { type: 'response.completed', response: { id, usage } };
  },

  error: (status) => ({
    status,
    body: { error: { type: 'api_error', message: `scripted ${status}` } },
  }),

  slowDown: (seconds) => ({
    status: 429,
    headers: { 'retry-after': String(seconds) },
    body: {
      error: {
        type: 'tokens',
        code: 'rate_limit_exceeded',
        message: `Rate limit reached. Please try again in ${seconds}s.`,
      },
    },
  }),

  usageLimit(resetsAt) {
    const seconds = Math.ceil(resetsAt / 1000);
    return {
      status: 429,
      headers: {
        'x-codex-primary-used-percent': '100',
        'x-codex-primary-window-minutes': '300',
        'x-codex-primary-reset-at': String(seconds),
      },
      body: { error: { type: 'usage_limit_reached', plan_type: 'plus', resets_at: seconds } },
    };
  },
};
