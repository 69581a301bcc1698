// What agents and the MCP server saw happen, written where the gateway has no say.
import { appendFileSync, existsSync, readFileSync } from 'node:fs';

export function witness(path, type, fields) {
  appendFileSync(path, `${JSON.stringify({ type, ...fields })}\n`);
}

export function readLedger(path) {
  const text = existsSync(path) ? readFileSync(path, 'utf8') : '';
  return text
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));
}
