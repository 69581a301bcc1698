import { deltasOf, type ModelApi, newId, TOKENS } from './api.ts';
import type { Entry } from './script.ts';

interface Part {
  text?: string;
  functionResponse?: { response: { output?: string; error?: string } };
}

interface Body {
  contents: { role: string; parts: Part[] }[];
  tools?: { functionDeclarations?: { name: string }[] }[];
}

const RPC = 'type.googleapis.com/google.rpc';

/** The Gemini API, for Gemini CLI. */
export const google: ModelApi<Body> = {
  serves: (path) => path.endsWith(':streamGenerateContent'),

  entries: ({ contents }) =>
    contents
      .flatMap(({ role, parts }) => (role === 'user' ? parts : []))
      .flatMap(({ text, functionResponse }): Entry[] => {
        const response = functionResponse?.response;
        if (response) return [{ result: response.output ?? response.error ?? '' }];
        return text === undefined ? [] : [{ user: text }];
      }),

  tools: ({ tools = [] }) =>
    tools.flatMap(({ functionDeclarations = [] }) => functionDeclarations.map(({ name }) => name)),

  toolCall(use) {
    if ('shell' in use) return { name: 'run_shell_command', args: { command: use.shell } };
    return { name: 'server' in use ? `mcp_${use.server}_${use.tool}` : use.tool, args: use.args };
  },

  async *stream(reply) {
    const chunk = (part: object, finishReason?: string) => ({
      candidates: [{ index: 0, content: { role: 'model', parts: [part] }, finishReason }],
    });
    if ('say' in reply) for await (const text of deltasOf(reply)) yield chunk({ text });
    else yield chunk({ functionCall: { id: newId('call'), ...reply } });

    const input = TOKENS.input + TOKENS.cached;
    const usageMetadata = {
      promptTokenCount: input,
      cachedContentTokenCount: TOKENS.cached,
      candidatesTokenCount: TOKENS.output,
      totalTokenCount: input + TOKENS.output,
    };
    yield { ...chunk({ text: '' }, 'STOP'), usageMetadata };
  },

  error: (status) => ({ status, body: { error: { code: status, message: `scripted ${status}` } } }),

  slowDown(seconds) {
    const error = {
      code: 429,
      status: 'RESOURCE_EXHAUSTED',
      message: `You exceeded your current quota. Please retry in ${seconds}s.`,
      details: [{ '@type': `${RPC}.RetryInfo`, retryDelay: `${seconds}s` }],
    };
    return { status: 429, body: { error } };
  },

  usageLimit(resetsAt) {
    const delay = `${Math.ceil((resetsAt - Date.now()) / 1000)}s`;
    const error = {
      code: 429,
      status: 'RESOURCE_EXHAUSTED',
      message: `You have exhausted your capacity on this model. Your quota will reset after ${delay}.`,
      details: [
        {
          '@type': `${RPC}.ErrorInfo`,
          reason: 'QUOTA_EXHAUSTED',
          domain: 'cloudcode-pa.googleapis.com',
        },
        { '@type': `${RPC}.RetryInfo`, retryDelay: delay },
      ],
    };
    return { status: 429, body: { error } };
  },
};
