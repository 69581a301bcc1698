import { describe, expect, onTestFinished, test } from 'vitest';
import { searchTool } from '../../src/mcp/tools/search.ts';
import { askGemini } from '../../src/mcp/tools/search-request.ts';
import { Network } from '../../src/net/network.ts';
import { load } from '../config/scratch.ts';
import { spawnTestGateway } from '../support/gateway.ts';
import { answer, apiError, GEMINI_KEY, startGemini } from '../support/gemini.ts';
import { holdRun } from '../support/held-run.ts';

const never = new AbortController().signal;
const noBudget = { admitSearch: async () => {} };
const plain = answer([{ text: 'Yes.' }]);
const chunk = (name) => ({ web: { uri: `https://${name}.example/`, title: name } });
const support = (partIndex, before, ...groundingChunkIndices) => ({
  segment: { partIndex, endIndex: Buffer.byteLength(before) },
  groundingChunkIndices,
});

async function standIn(replies, overrides = {}) {
  const gemini = await startGemini(...replies);
  onTestFinished(gemini.close);
  const search = { api_key: GEMINI_KEY, base_url: gemini.url, ...overrides };
  const config = load({ gateway: { search } });
  return {
    ...gemini,
    search: (query = 'q') => searchTool(config, noBudget).call({ query }, { signal: never }),
    /** The request alone, with short pauses. */
    ask: ({ signal = never, totalMs = 60_000 } = {}) =>
      askGemini(new Network({}).fetch, 'q', config.current.gateway.search, signal, {
        totalMs,
        firstPauseMs: 1,
      }),
  };
}

describe('an answer', () => {
  test('cites by UTF-8 bytes within each part, and leaves out thoughts', async () => {
    const parts = [
      { text: 'Hmm.', thought: true },
      { text: '東京は晴れ🙂。Café. ' },
      { text: 'Ende.' },
    ];
    const gemini = await standIn([
      answer(parts, {
        webSearchQueries: ['東京 天気'],
        groundingChunks: [chunk('a'), {}, chunk('b'), chunk('a')],
        groundingSupports: [
          support(2, 'Ende.', 3, 1, 9),
          support(1, '東京は晴れ🙂。Café.', 2),
          support(1, '東京は晴れ🙂。', 2, 0, 3),
        ],
      }),
    ]);
    const { structuredContent, content } = await gemini.search('天気は?');
    expect(gemini.queries).toEqual(['天気は?']);
    expect(structuredContent).toEqual({
      answer: '東京は晴れ🙂。[1][2]Café.[2] Ende.[1]',
      sources: [
        { title: 'a', url: 'https://a.example/' },
        { title: 'b', url: 'https://b.example/' },
      ],
      queries: ['東京 天気'],
      grounded: true,
      truncated: false,
      model: 'gemini-3.8-flash',
    });
    for (const part of [structuredContent.answer, '[2] b: https://b.example/', '東京 天気']) {
      expect(content[0].text).toContain(part);
    }
  });

  test('is not damaged by an offset inside a character or past the end', async () => {
    const groundingSupports = [support(undefined, 'x', 0), support(undefined, 'x'.repeat(99), 0)];
    const gemini = await standIn([
      answer([{ text: '日本' }], { groundingChunks: [chunk('a')], groundingSupports }),
    ]);
    expect((await gemini.search()).structuredContent.answer).toBe('日[1]本[1]');
  });

  test('says when it has no source or was cut short', async () => {
    const gemini = await standIn([answer([{ text: 'It is' }], undefined, 'MAX_TOKENS')]);
    const { structuredContent, content } = await gemini.search();
    expect(structuredContent).toMatchObject({ grounded: false, truncated: true, sources: [] });
    expect(content[0].text).toMatch(/cut short.*Not grounded/s);
  });
});

const exhausted = (...rest) => apiError(429, 'RESOURCE_EXHAUSTED', ...rest);

test.each([
  [{ body: { promptFeedback: { blockReason: 'SAFETY' } } }, 'refused this query (SAFETY)'],
  [{ body: {} }, 'found nothing'],
  [answer([{ text: ' \n' }, { text: 'Hmm.', thought: true }]), 'found nothing'],
  [{ body: { candidates: [{ finishReason: 'RECITATION' }] } }, 'without an answer (RECITATION)'],
  [{ body: '<html>' }, 'not one of the Gemini API'],
  [{ body: ' '.repeat(5 * 2 ** 20) }, 'larger than the limit of 4 MiB'],
  [{ status: 307, headers: { location: '/elsewhere' }, body: '' }, 'HTTP 307'],
  [apiError(400, 'INVALID_ARGUMENT', `Bad ${GEMINI_KEY}`), 'INVALID_ARGUMENT: "Bad …"'],
  [apiError(400, 'FAILED_PRECONDITION', 'Not here.'), 'needs billing'],
  [apiError(402, 'RESOURCE_EXHAUSTED', 'Empty.'), 'prepaid credit'],
  [apiError(403, 'PERMISSION_DENIED', 'No.'), 'may not use this API'],
  [exhausted('Quota exceeded, limit: 0. Please retry in 1s.'), 'billed project'],
  [exhausted('Quota.', { violations: [{ quotaId: 'RequestsPerDay' }] }), 'today will not help'],
  [exhausted('Quota.', { retryDelay: '34.5s' }), 'Try again in 35 s'],
  [exhausted('Please retry in 59.2s.'), 'Try again in 59 s'],
  [{ status: 503, headers: { 'retry-after': '120' }, body: 'Busy' }, 'Try again in 2 min'],
])('reply %# fails at once, and says why', async (reply, message) => {
  const gemini = await standIn([reply, plain]);
  expect(await gemini.search()).toEqual({
    isError: true,
    content: [{ type: 'text', text: expect.stringContaining(message) }],
  });
  expect(gemini.queries).toHaveLength(1);
});

test.each([
  [{ api_key: '' }, 'set GEMINI_API_KEY'],
  [{ api_key: 'wrong' }, 'Check gateway.search.api_key'],
  [{ model: 'gemini-1' }, 'Check gateway.search.model'],
])('with %j the error names the setting', async (settings, message) => {
  const gemini = await standIn([plain], settings);
  expect(await gemini.search()).toMatchObject({
    isError: true,
    content: [{ text: expect.stringContaining(message) }],
  });
});

describe('waiting', () => {
  test.each([
    ['500', apiError(500, 'INTERNAL', 'Oops.')],
    ['a 429 with a short wait', exhausted('Please retry in 5ms.')],
    ['a 429 with none', exhausted('Quota.')],
    ['a dropped connection', (response) => response.destroy()],
  ])('%s is tried again', async (_name, failure) => {
    const gemini = await standIn([failure, failure, plain]);
    expect(await gemini.ask()).toMatchObject({ candidates: [{ finishReason: 'STOP' }] });
  });

  test('there are three tries at most', async () => {
    const gemini = await standIn(Array(4).fill(apiError(503, 'UNAVAILABLE', 'Overloaded.')));
    await expect(gemini.ask()).rejects.toThrow('after 3 tries. Gemini answered HTTP 503');
    expect(gemini.queries).toHaveLength(3);
  });

  test('a reply that never ends times out', async () => {
    const gemini = await standIn([(response) => response.write('{')]);
    await expect(gemini.ask({ totalMs: 100 })).rejects.toThrow('no answer within');
  });

  test('cancelling closes the connection', async () => {
    const cancel = new AbortController();
    let closed = false;
    const gemini = await standIn([
      (response) => {
        response.on('close', () => {
          closed = true;
        });
        cancel.abort(new Error('The run ended.'));
      },
    ]);
    await expect(gemini.ask({ signal: cancel.signal })).rejects.toThrow('The run ended.');
    await expect.poll(() => closed).toBe(true);
  });
});

test('a run searches through its endpoint, and the key stays in the gateway', async () => {
  const gemini = await startGemini(
    answer([{ text: 'Sunny.' }], {
      groundingChunks: [chunk('a')],
      groundingSupports: [support(0, 'Sunny.', 0)],
    }),
  );
  onTestFinished(gemini.close);
  const gateway = await spawnTestGateway({
    config: { gateway: { search: { base_url: gemini.url } } },
    env: { GEMINI_API_KEY: GEMINI_KEY },
  });
  const run = await gateway.ask(
    await gateway.newThread('probe'),
    'garyx.search {"query":"Weather?"}',
  );
  expect(run.text).toContain('Sunny.[1]');
  const { tool_calls } = await gateway.client.toolCalls.list({ run_id: run.run_id });
  expect(tool_calls).toMatchObject([{ server: 'garyx', tool: 'search', outcome: 'ok' }]);
  expect(JSON.stringify((await holdRun(gateway)).env)).not.toContain(GEMINI_KEY);
});
