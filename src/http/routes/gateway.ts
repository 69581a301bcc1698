import { CommandList } from '../../protocol/commands.ts';
import { SearchQuery, SearchResults } from '../../protocol/search.ts';
import { ConfigStatus, GatewayStatus } from '../../protocol/status.ts';
import { ToolCallList, ToolCallQuery } from '../../protocol/tool-calls.ts';
import { UsageQuery, UsageReport } from '../../protocol/usage.ts';
import type { Routes } from '../api.ts';

export const gatewayRoutes: Routes = (api, { readStatus, config, store, budgets, commands }) => {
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

  api.get(
    '/search',
    {
      schema: {
        summary: 'Search the messages of every thread, newest first',
        querystring: SearchQuery,
        response: { 200: SearchResults },
      },
    },
    ({ query }) => store.events.search(query),
  );

  api.get(
    '/usage',
    {
      schema: {
        summary: 'Report usage, and the state of the budgets',
        querystring: UsageQuery,
        response: { 200: UsageReport },
      },
    },
    ({ query }) => budgets.report(query),
  );

  api.get(
    '/commands',
    { schema: { summary: 'List the slash commands', response: { 200: CommandList } } },
    () => ({ commands: commands.list() }),
  );
};
