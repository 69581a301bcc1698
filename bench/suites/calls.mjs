import { bare, garyx, mcpProxy, supergateway } from '../support/brokers.mjs';
import { compareEchoes } from '../support/echoes.mjs';

export const description = 'one brokered tools/call at 64 connections, beside the peers';

export async function run({ rounds }) {
  const [ours, proxy] = [await garyx(), await mcpProxy()];
  const subjects = {
    bare: [await bare(), 'legacy'],
    garyx: [ours, 'legacy'],
    'garyx, modern': [ours, 'modern'],
    'mcp-proxy': [proxy, 'legacy'],
    'mcp-proxy, modern': [proxy, 'modern'],
    // It starts a process for each request of a modern client, and fails to negotiate with one.
    supergateway: [await supergateway(), 'legacy'],
  };
  return compareEchoes(subjects, rounds, ['bare', 'mcp-proxy', 'supergateway']);
}
