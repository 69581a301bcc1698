import { stringifyJson } from '../../../base/raw-json.ts';
import { Disconnected, Failure } from '../failure.ts';
import { readEvents } from './events.ts';
import { type HttpClient, isEventStream, isSuccess, readText } from './http-client.ts';
import type { Receiver, Transport } from './transport.ts';

/** HTTP+SSE, of 2024-11-05: one stream brings all that the server says, starting with where to POST. */
export function legacySseTransport(http: HttpClient, receiver: Receiver): Transport {
  const listen = async (onEndpoint: (path: string) => void) => {
    const response = await http.request({
      method: 'GET',
      headers: { accept: 'text/event-stream' },
    });
    if (!isEventStream(response)) throw http.failureOf(response, await readText(response));
    await readEvents(
      response.body,
      {},
      {
        onEvent: (type, data) =>
          type === 'endpoint' ? onEndpoint(data) : receiver.onMessage(data),
        onOversized: (data) => receiver.onOversized(data),
      },
    );
    throw new Failure('dropped the connection', 'unknown');
  };
  const endpoint = new Promise<string>((resolve) => {
    listen(resolve).catch((error) => receiver.onClose(Failure.from(error)));
  });

  return {
    async send(message) {
      const response = await http.request(
        {
          method: 'POST',
          headers: { 'content-type': 'application/json' },
          body: stringifyJson(message),
        },
        new URL(await endpoint, http.url),
      );
      const body = await readText(response);
      if (response.status === 404) throw new Disconnected('ended the session');
      if (!isSuccess(response)) throw http.failureOf(response, body);
    },
    close: async () => http.close(),
  };
}
