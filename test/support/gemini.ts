// A strict stand-in for Gemini's generateContent with Google Search. It refuses any request that
// differs from the documented one, and otherwise gives the scripted replies in order.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { isDeepStrictEqual } from 'node:util';

export const GEMINI_KEY = 'canary-gemini-key';
const PATH = '/v1beta/models/gemini-3.8-flash:generateContent';

/** A reply in the API's error format. */
export function apiError(code, status, message, ...details) {
  return { status: code, body: { error: { code, status, message, details } } };
}

/** A successful reply. */
export function answer(parts, groundingMetadata, finishReason = 'STOP') {
  const candidate = { content: { role: 'model', parts }, groundingMetadata, finishReason };
  return { body: { candidates: [candidate] } };
}

function refusal({ method, url, headers }, body, query) {
  if (method !== 'POST' || url !== PATH) return apiError(404, 'NOT_FOUND', 'Model not found.');
  if (headers['x-goog-api-key'] !== GEMINI_KEY) {
    return apiError(400, 'INVALID_ARGUMENT', 'API key not valid.', { reason: 'API_KEY_INVALID' });
  }
  const documented = {
    contents: [{ role: 'user', parts: [{ text: query }] }],
    tools: [{ googleSearch: {} }],
    store: false,
  };
  if (headers['content-type'] !== 'application/json' || !isDeepStrictEqual(body, documented)) {
    return apiError(400, 'INVALID_ARGUMENT', 'Invalid JSON payload received.');
  }
}

/** A reply is `{ status?, headers?, body }`, or a function that is handed the response. */
export async function startGemini(...replies) {
  const queries = [];
  const server = createServer(async (request, response) => {
    const body = await json(request).catch(() => undefined);
    const query = body?.contents?.[0]?.parts?.[0]?.text;
    queries.push(query);
    const reply =
      refusal(request, body, query) ?? replies.shift() ?? apiError(418, 'UNSCRIPTED', 'No reply.');
    if (typeof reply === 'function') return reply(response);
    response.writeHead(reply.status ?? 200, {
      'content-type': 'application/json',
      ...reply.headers,
    });
    response.end(typeof reply.body === 'string' ? reply.body : JSON.stringify(reply.body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    /** One for each request so far. */
    queries,
    close() {
      server.close().closeAllConnections();
    },
  };
}
