import * as z from 'zod';
import {
  AcceptedTools,
  AcceptTools,
  ChangedToolList,
  ChangedToolQuery,
} from '../../protocol/changed-tools.ts';
import {
  BeginLogin,
  BegunLogin,
  FinishLogin,
  McpServerDetails,
  McpServerList,
} from '../../protocol/mcp-servers.ts';
import type { Routes } from '../api.ts';

const params = z.object({ name: z.string() });
const response = { 200: McpServerDetails };

export const mcpServerRoutes: Routes = (api, { upstreams, pins }) => {
  api.get(
    '/mcp-servers',
    {
      schema: {
        summary: "List the user's MCP servers, without starting any",
        response: { 200: McpServerList },
      },
    },
    async () => ({ mcp_servers: upstreams.details() }),
  );

  api.post(
    '/mcp-servers/:name/check',
    { schema: { summary: 'Connect to an MCP server and list its tools', params, response } },
    ({ params }) => upstreams.check(params.name),
  );

  api.post(
    '/mcp-servers/:name/login',
    {
      schema: {
        summary: 'Begin an OAuth login to an MCP server',
        params,
        body: BeginLogin,
        response: { 200: BegunLogin },
      },
    },
    async ({ params, body }) => ({
      authorization_url: await upstreams.beginLogin(params.name, body.redirect_uri),
    }),
  );

  api.post(
    '/mcp-servers/:name/login/finish',
    { schema: { summary: 'Finish the login in progress', params, body: FinishLogin, response } },
    ({ params, body }) => upstreams.finishLogin(params.name, body.callback_url),
  );

  api.delete(
    '/mcp-servers/:name/login',
    { schema: { summary: "Forget an MCP server's tokens", params, response } },
    async ({ params }) => upstreams.logout(params.name),
  );

  api.get(
    '/changed-tools',
    {
      schema: {
        summary: 'List the tools that are new or have changed, oldest first',
        querystring: ChangedToolQuery,
        response: { 200: ChangedToolList },
      },
    },
    ({ query }) => pins.list(query),
  );

  api.post(
    '/mcp-servers/:name/accept',
    {
      schema: {
        summary: "Accept changes to an MCP server's tools",
        params,
        body: AcceptTools,
        response: { 200: AcceptedTools },
      },
    },
    async ({ params, body }) => ({ tools: await pins.accept(params.name, body.digests) }),
  );
};
