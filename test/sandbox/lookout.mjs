// A stdio server whose one tool says what it can reach. It needs no package, so it starts anywhere.
import { existsSync } from 'node:fs';
import { get } from 'node:http';
import { createInterface } from 'node:readline';

const statusOf = (url) =>
  new Promise((resolve) => {
    const { hostname: host, port } = new URL(process.env.HTTP_PROXY ?? url);
    get({ host, port, path: url }, (response) => resolve(response.resume().statusCode)).on(
      'error',
      () => resolve(null),
    );
  });

const answers = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'lookout', version: '1' },
  }),
  'tools/list': () => ({ tools: [{ name: 'look', inputSchema: { type: 'object' } }] }),
  async 'tools/call'({ arguments: { paths = [], urls = [] } }) {
    const statuses = await Promise.all(urls.map(statusOf));
    const seen = {
      cwd: process.cwd(),
      token: process.env.TOKEN?.length,
      found: paths.map(existsSync),
      statuses,
    };
    return { content: [{ type: 'text', text: JSON.stringify(seen) }] };
  },
};

for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  console.log(
    JSON.stringify({ jsonrpc: '2.0', id, result: (await answers[method]?.(params)) ?? {} }),
  );
}
