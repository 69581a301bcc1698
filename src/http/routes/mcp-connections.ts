import { ConnectClient, type ConnectionEvent } from '../../protocol/mcp-connections.ts';
import type { Routes } from '../api.ts';

export const mcpConnectionRoutes: Routes = (api, { clients, config }, streams) => {
  api.post(
    '/mcp-connections',
    {
      schema: {
        summary: 'Get an MCP endpoint for a client outside any run, as `garyx mcp serve` does',
        description:
          'The reply is an event stream. Its first event has a `path` and a bearer `token`, ' +
          'which work until the stream ends. Each later one has a `message` for a person.',
        body: ConnectClient,
      },
    },
    async ({ caller, body }, reply) => {
      const response = reply.raw;
      const signal = streams.hold(response, caller);
      const send = (event: ConnectionEvent) => {
        if (!response.headersSent) streams.openEventStream(reply.hijack().raw, signal);
        response.write(`data: ${JSON.stringify(config.redactor.record(event))}\n\n`);
      };
      await clients.serve(body, caller.name, send, signal).finally(() => {
        if (response.headersSent) response.end();
      });
      return reply;
    },
  );
};
