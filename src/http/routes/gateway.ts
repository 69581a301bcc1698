import { ConfigStatus, GatewayStatus } from '../../protocol/status.ts';
import { ToolCallList, ToolCallQuery } from '../../protocol/tool-calls.ts';
import type { Routes } from '../api.ts';

export const gatewayRoutes: Routes = (api, { readStatus, config, store }) => {
  api.get(
    '/status',
    { schema: { summary: "Get the gateway's state", response: { 200: GatewayStatus } } },
    () => readStatus(),
  );

  api.post(
    '/config/reload',
    {
      schema: {
        summary: 'Read garyx.json again. A bad file leaves the last good config in use',
        response: { 200: ConfigStatus },
      },
    },
    () => {
      config.reload();
      return config.status;
    },
  );

  api.get(
    '/tool-calls',
    {
      schema: {
        summary: 'Query the audit of tool calls',
        querystring: ToolCallQuery,
        response: { 200: ToolCallList },
      },
    },
    ({ query }) => store.toolCalls.list(query),
  );

  api.get('/openapi.json', { schema: { summary: 'Get this description' } }, () => api.swagger());
};
