import { type Content, deltasOf, type ModelApi, newId, TOKENS, textsOf } from './api.ts';
import type { Entry } from './script.ts';

interface Body {
  messages: {
    role: string;
    content: string | { type: string; text?: string; content?: Content; tool_use_id?: string }[];
  }[];
  tools?: { name: string }[];
}

/** Begins the ids of our ToolSearch calls, whose results are no answer to the user. */
const SEARCH_ID = 'toolu_search';

const ERROR_TYPES: Record<number, string> = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  429: 'rate_limit_error',
  529: 'overloaded_error',
};

/** The Messages API, for Claude Code. */
export const anthropic: ModelApi<Body> = {
  serves: (path) => path.endsWith('/messages'),

  entries: ({ messages }) =>
    messages
      .filter(({ role }) => role === 'user')
      .flatMap(({ content }): Entry[] => {
        if (typeof content === 'string') return [{ user: content }];
        return content.flatMap((block): Entry[] => {
          if (block.tool_use_id?.startsWith(SEARCH_ID)) return [];
          if (block.type === 'tool_result') return [{ result: textsOf(block.content).join('\n') }];
          return block.text === undefined ? [] : [{ user: block.text }];
        });
      }),

  tools: ({ tools = [] }) => tools.map(({ name }) => name),

  toolCall(use) {
    if ('shell' in use) return { name: 'Bash', args: { command: use.shell } };
    return { name: 'server' in use ? `mcp__${use.server}__${use.tool}` : use.tool, args: use.args };
  },

  detour({ name }, body) {
    const lastMessage = body.messages.findLast(({ role }) => role === 'user');
    const hasSearched = JSON.stringify(lastMessage).includes(SEARCH_ID);
    if (hasSearched || !anthropic.tools(body).includes('ToolSearch')) return undefined;
    return { name: 'ToolSearch', args: { query: `select:${name}` } };
  },

  async *stream(reply) {
    const usage = {
      input_tokens: TOKENS.input,
      cache_read_input_tokens: TOKENS.cached,
      output_tokens: 0,
    };
    const message = {
      id: newId('msg'),
      type: 'message',
      role: 'assistant',
      model: 'claude-sonnet-4-5',
      content: [],
      stop_reason: null,
      usage,
    };
    const start = (block: object) => ({
      type: 'content_block_start',
      index: 0,
      content_block: block,
    });
    const delta = (part: object) => ({ type: 'content_block_delta', index: 0, delta: part });

    yield { type: 'message_start', message };
    if ('say' in reply) {
      yield start({ type: 'text', text: '' });
      for await (const text of deltasOf(reply)) yield delta({ type: 'text_delta', text });
    } else {
      const id = newId(reply.name === 'ToolSearch' ? SEARCH_ID : 'toolu');
      yield start({ type: 'tool_use', id, name: reply.name, input: {} });
      yield delta({ type: 'input_json_delta', partial_json: JSON.stringify(reply.args) });
    }
    yield { type: 'content_block_stop', index: 0 };
    yield {
      type: 'message_delta',
      delta: { stop_reason: 'say' in reply ? 'end_turn' : 'tool_use' },
      usage: { output_tokens: TOKENS.output },
    };
    yield { type: 'message_stop' };
  },

  error: (status) => ({
    status,
    body: {
      type: 'error',
      error: { type: ERROR_TYPES[status] ?? 'api_error', message: `scripted ${status}` },
    },
  }),

  slowDown: (seconds) => ({ ...anthropic.error(429), headers: { 'retry-after': String(seconds) } }),

  usageLimit: (resetsAt) => ({
    ...anthropic.error(429),
    headers: {
      'anthropic-ratelimit-unified-status': 'rejected',
      'anthropic-ratelimit-unified-representative-claim': 'five_hour',
      'anthropic-ratelimit-unified-reset': String(Math.ceil(resetsAt / 1000)),
      'retry-after': String(Math.ceil((resetsAt - Date.now()) / 1000)),
    },
  }),
};
