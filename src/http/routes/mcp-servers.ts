import * as z from 'zod';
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

export const mcpServerRoutes: Routes = (api, { upstreams }) => {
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
};
