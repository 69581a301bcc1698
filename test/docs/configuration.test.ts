import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import * as z from 'zod';
import { jsonSchema } from '../../src/config/schema/json-schema.ts';
import { load } from '../config/scratch.ts';

const page = readFileSync(new URL('../../docs/configuration.md', import.meta.url), 'utf8');
const schema = jsonSchema();
const { gateway, agents, mcp_servers, channels, commands } = schema.properties;

/** Each key with its default, as a row of the page should give them. */
function rowsOf({ properties }, prefix = '') {
  return Object.entries(properties).flatMap(([key, node]) => {
    expect(node.description, key).toBeTruthy();
    if (node.properties && node !== gateway) return rowsOf(node, `${prefix}${key}.`);
    return [[prefix + key, typeof node.default === 'object' ? '' : String(node.default ?? '')]];
  });
}

test.each([
  ['Top level', [schema]],
  ['gateway', [gateway]],
  ['agents', [agents.additionalProperties]],
  ['mcp_servers', mcp_servers.additionalProperties.oneOf],
  [
    'channels',
    Object.values(channels.properties).map((one) => one.properties.accounts.additionalProperties),
  ],
  ['sandbox', [gateway.properties.sandbox.anyOf.at(-1)]],
  ['notify', [gateway.properties.notify.items]],
  ['commands', [commands.items]],
])('the table for %s has the keys and defaults of the schema', (heading, objects) => {
  const [section] = page.split(`### ${heading}\n`)[1].split('\n#');
  const rows = [...section.matchAll(/^\| `(.+?)` +\| +(?:`(.+?)` +)?\|/gm)];
  expect(Object.fromEntries(rows.map(([, key, value = '']) => [key, value]))).toEqual(
    Object.fromEntries(objects.flatMap((object) => rowsOf(object))),
  );
});

test('the example loads without a warning', () => {
  const [, example] = /```jsonc\n(.*?)```/s.exec(page);
  const { current, status } = load(example, { WIKI_TOKEN: 'a-token' });
  expect(status.warnings).toEqual([]);
  expect(Object.keys(current.mcp_servers)).toEqual(['files', 'wiki']);
});

test('the JSON Schema takes the file as people write it', () => {
  const accepts = (file) => z.fromJSONSchema(schema).safeParse(file).success;
  const mcp_servers = { a: { command: 'a' }, b: { url: '${URL}' } };
  expect(
    accepts({ gateway: { port: '${PORT}' }, agents: { claude: { model: 'm' } }, mcp_servers }),
  ).toBe(true);
  expect(accepts({ gateway: { port: 'high' } })).toBe(false);
  expect(accepts({ mcp_servers: { a: { args: [] } } })).toBe(false);
});
