import { type Content, deltasOf, type ModelApi, newId, TOKENS, textsOf } from './api.ts';
import { openai } from './openai.ts';
import type { Entry } from './script.ts';

interface Body {
  messages: { role: string; content?: Content | null }[];
  tools?: { function?: { name: string } }[];
}

/** Copilot CLI puts this before each message. */
const TIME_STAMP = /^<current_datetime>.*\n+/;

/** The Chat Completions API. Many agents speak it, and each names its tools in its own way. */
export const chat: ModelApi<Body> = {
  serves: (path) => path.endsWith('/chat/completions'),

  entries: ({ messages }) =>
    messages.flatMap(({ role, content }): Entry[] => {
      const texts = textsOf(content ?? []);
      if (role === 'user') return texts.map((text) => ({ user: text.replace(TIME_STAMP, '') }));
      return role === 'tool' ? [{ result: texts.join('\n') }] : [];
    }),

  tools: ({ tools = [] }) => tools.flatMap((tool) => tool.function?.name ?? []),

  toolCall(use, offered) {
    const among = (...names: string[]) => names.find((name) => offered.includes(name)) ?? names[0];
    if ('shell' in use) {
      const args = { command: use.shell, description: 'Runs a command' };
      return { name: among('bash', 'run_shell_command'), args };
    }
    if (!('server' in use)) return { name: use.tool, args: use.args };
    const { server, tool, args } = use;
    const spellings = [`mcp__${server}__`, `${server}_`, `${server}-`, `${server}_gw-`];
    return { name: among(...spellings.map((prefix) => prefix + tool)), args };
  },

  // Qwen Code reaches its deferred tools through this one.
  detour: ({ name, args }, body) =>
    name.startsWith('mcp__') && chat.tools(body).includes('tool_call')
      ? { name: 'tool_call', args: { name, arguments: args } }
      : undefined,

  async *stream(reply) {
    const head = { id: newId('chatcmpl'), object: 'chat.completion.chunk', model: 'scripted' };
    const chunk = (delta: object, finish_reason: string | null = null) => ({
      ...head,
      choices: [{ index: 0, delta: { role: 'assistant', ...delta }, finish_reason }],
    });
    if ('say' in reply) {
      for await (const content of deltasOf(reply)) yield chunk({ content });
    } else {
      const call = { name: reply.name, arguments: JSON.stringify(reply.args) };
      yield chunk({
        tool_calls: [{ index: 0, id: newId('call'), type: 'function', function: call }],
      });
    }
    const input = TOKENS.input + TOKENS.cached;
    const usage = {
      prompt_tokens: input,
      prompt_tokens_details: { cached_tokens: TOKENS.cached },
      completion_tokens: TOKENS.output,
      total_tokens: input + TOKENS.output,
    };
    yield { ...chunk({}, 'say' in reply ? 'stop' : 'tool_calls'), usage };
  },

  error: openai.error,
  usageLimit: openai.usageLimit,
};
