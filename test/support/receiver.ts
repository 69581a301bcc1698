import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { listening } from './listening.ts';

/** A URL for `gateway.notify`. `statuses` are its next answers, after which it takes everything. */
export async function startReceiver() {
  const receiver = { url: '', statuses: [], requests: [], alerts: [] };
  const server = createServer(async (request, response) => {
    const body = await json(request);
    const status = receiver.statuses.shift() ?? 200;
    receiver.requests.push({ method: request.method, headers: request.headers, body });
    if (status === 200) receiver.alerts.push(body);
    response.writeHead(status).end();
  });
  receiver.url = `http://127.0.0.1:${await listening(server)}/alerts`;
  return receiver;
}
