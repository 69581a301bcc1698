import { AjvJsonSchemaValidator } from '@modelcontextprotocol/client/validators/ajv';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ToolTable } from '../../src/mcp/upstream/catalogue/tools.ts';
import { startTestGateway } from '../support/gateway.ts';
import { holdRun } from '../support/held-run.ts';
import { ODD_TOOLS } from './fixtures/odd-tools.ts';
import { auditOf, check, connect, say, unruly } from './support.ts';

const SERVER = 'project-tracker';
const table = new ToolTable(SERVER, ODD_TOOLS);
const schemaOf = (name) => table.find(name).definition.inputSchema;

test('every tool stays callable under a legal, unique name, and is audited under its own', async () => {
  const mcp_servers = { [SERVER]: unruly({ tools: ODD_TOOLS }) };
  const gateway = await startTestGateway({ config: { mcp_servers } });
  const [details] = await check(gateway, SERVER);
  const run = await holdRun(gateway);
  const { tools } = await (await connect(run, SERVER)).listTools();

  const reached = [];
  for (const { name } of tools) {
    expect(`mcp__${SERVER}__${name}`).toMatch(/^[\w-]{1,64}$/);
    reached.push(JSON.parse(await say(run, name, {}, SERVER)).name);
  }
  expect(reached).toEqual(ODD_TOOLS.slice(0, -4).map((tool) => tool.name));
  expect((await auditOf(gateway, run)).map((row) => row.tool)).toEqual(reached);

  const [alias] = Object.keys(schemaOf('filtered').properties);
  expect(await say(run, 'filtered', { [alias]: 'open' }, SERVER)).toContain(
    '{"filter[state]":"open"}',
  );
  expect(await say(run, 'get.item', {}, SERVER)).toContain('"name":"get.item"');
  expect(await say(run, 'task', {}, SERVER)).toContain('has no tool "task"');
  expect(details.tool_changes.filter(({ change }) => change === 'withheld')).toMatchObject([
    { tool: 'scalar_input', reason: 'its input is of type string, not an object' },
    { tool: 'task', reason: expect.stringContaining('only as an MCP task') },
    { tool: 'plain', reason: 'its name is taken' },
    { tool: '', reason: 'it has no name' },
  ]);
});

test("a tool's name depends on no other tool", () => {
  const alone = new ToolTable(SERVER, [{ name: 'get.item' }]);
  expect(alone.all[0].alias).toBe(table.find('get.item').alias);
  expect(table.find('get_item').definition.name).toBe('get_item');
});

test('schemas are repaired by loosening them', () => {
  expect(schemaOf('no_schema')).toEqual({ type: 'object', properties: {} });
  expect(schemaOf('untyped')).toEqual({ type: 'object', properties: { a: {} } });
  expect(schemaOf('either')).not.toHaveProperty('anyOf');
  expect(schemaOf('either').properties).toEqual({
    a: { anyOf: [{ type: 'string' }, { type: 'number' }] },
    b: {},
  });
  expect(schemaOf('draft4')).toEqual({
    type: 'object',
    properties: { a: { minimum: 0 } },
    required: ['a'],
  });
  expect(schemaOf('arrays').properties).toEqual({
    bare: { type: 'array', items: {} },
    pair: { type: 'array', items: { anyOf: [{ type: 'string' }] } },
  });
  expect(schemaOf('dangling').properties).toEqual({ a: {}, b: { type: 'string' } });
  expect(table.find('list_output').definition.outputSchema).toBeUndefined();
});

test('a sound schema is left as it is, whatever its properties are called', () => {
  const inputSchema = JSON.parse(`{
    "$schema": "http://json-schema.org/draft-07/schema#", "type": "object", "required": ["type"],
    "properties": { "type": { "enum": ["a"] }, "id": { "$ref": "#/definitions/a%20b" },
      "__proto__": { "type": ["string", "null"], "default": { "required": true } } },
    "definitions": { "a b": { "type": "array", "items": { "$ref": "#" } } }
  }`);
  const { all, changes } = new ToolTable(SERVER, [{ name: 'constructor', inputSchema }]);
  expect(JSON.stringify(all[0].definition.inputSchema)).toBe(JSON.stringify(inputSchema));
  expect(changes).toEqual([]);
});

test('whatever a schema holds, what comes out compiles, and needs no further repair', () => {
  const keywords =
    'type properties items required enum anyOf allOf not $ref $defs minimum maxLength multipleOf pattern description additionalProperties nullable id patternProperties dependencies dependentRequired contentSchema minContains oneOf if then';
  const { schema } = fc.letrec((tie) => ({
    schema: fc.dictionary(fc.constantFrom(...keywords.split(' ')), tie('value'), { maxKeys: 4 }),
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(
        'object',
        'array',
        'int',
        '#/gone',
        '(',
        true,
        null,
        -1,
        0,
        2,
        ['a', 'a'],
        [],
      ),
      tie('schema'),
      fc.array(tie('schema'), { maxLength: 2 }),
    ),
  }));
  const validator = new AjvJsonSchemaValidator();
  const property = fc.property(schema, (inner) => {
    const inputSchema = { type: 'object', properties: { inner } };
    const [{ definition }] = new ToolTable(SERVER, [{ name: 'tool', inputSchema }]).all;
    validator.getValidator(definition.inputSchema);
    expect(new ToolTable(SERVER, [definition]).changes).toEqual([]);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

const repaired = (inner, rest = {}) => {
  const inputSchema = { type: 'object', properties: { inner }, ...rest };
  return new ToolTable(SERVER, [{ name: 'tool', inputSchema }]).all[0].definition.inputSchema;
};
const BAD = { type: 'string', pattern: '(?P<x>a)' };
const GOOD = { type: 'string' };

test.each([
  ['dependencies', { dependencies: { a: BAD, b: ['a'] } }, { dependencies: { a: GOOD, b: ['a'] } }],
  ['contentSchema', { contentSchema: BAD }, { contentSchema: GOOD }],
  [
    'patternProperties',
    { patternProperties: { '(': GOOD, a: BAD }, additionalProperties: false },
    { patternProperties: { a: GOOD } },
  ],
  ['not', { not: BAD }, {}],
  ['oneOf', { oneOf: [BAD, GOOD] }, { anyOf: [GOOD, GOOD] }],
])('a bad pattern in %s is dropped, and the schema only gets looser', (_, inner, expected) => {
  expect(repaired(inner).properties.inner).toEqual(expected);
});

test('a schema that only a reference leads to is repaired, and data is not', () => {
  const inner = { $ref: '#/components/schemas/a', default: BAD };
  const schema = repaired(inner, { components: { schemas: { a: BAD } } });
  expect(schema.properties.inner).toEqual(inner);
  expect(schema.components).toEqual({ schemas: { a: GOOD } });
});

test.each([
  ['#/anyOf/0', { anyOf: [{}] }],
  ['#/$defs/pair/items/0', { $defs: { pair: { items: [GOOD] } } }],
])('no repair leaves %s dangling', ($ref, rest) => {
  expect(repaired({ $ref }, rest).properties.inner).toEqual({});
});

test.each(['legacy', 'modern'])(
  "a %s client gets a server's title, icons and website",
  async (era) => {
    const info = {
      title: 'Tracker',
      description: 'Tracks things.',
      websiteUrl: 'https://example.com',
      icons: [{ src: 'https://example.com/a.png', sizes: ['48x48'] }],
    };
    const gateway = await startTestGateway({ config: { mcp_servers: { up: unruly({ info }) } } });
    await check(gateway, 'up');
    await gateway.restart();
    const client = await connect(await holdRun(gateway), 'up', era);
    expect(client.getServerVersion()).toEqual({ name: 'unruly', version: '1', ...info });
  },
);
