// Requests made from the gateway's own OpenAPI description, with odd values in every place.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { post } from '../mcp/support.ts';
import { echo, startTestGateway } from '../support/gateway.ts';
import { holdRun } from '../support/held-run.ts';
import { fuzzing, TIMEOUT_MS } from './settings.ts';

const ODD_TEXTS = [
  ...[
    '',
    ' ',
    '\0',
    'a\0b',
    '\ud83c',
    '__proto__',
    'constructor',
    '%',
    '"',
    "'; --",
    'a*',
    'NEAR(',
  ],
  ...['-1', '1e999', '9'.repeat(30), 'x'.repeat(300), '/help', '/agent \0', '/bindthread %', 'UTC'],
  ...['* * * * *', '0 0 31 2 *', '2027-02-30', '+275760-09-13T00:00:00Z', '0000-01-01', '09:30'],
];
const texts = fc.oneof(fc.constantFrom(...ODD_TEXTS), fc.string({ unit: 'binary' }));
const numbers = fc.constantFrom(0, 1, -1, 0.5, 1e-9, 99_999, 2 ** 31, 2 ** 53, 1e308);

/** Mostly of the right shape, so that it gets past validation. */
function valuesOf(schema, schemas) {
  const inner = (part) => valuesOf(part, schemas);
  if (schema.$ref) return inner(schemas[schema.$ref.split('/').at(-1)]);
  const choices = schema.anyOf ?? schema.oneOf;
  if (choices) return fc.oneof(...choices.map(inner));
  if (schema.enum || 'const' in schema) return fc.constantFrom(...(schema.enum ?? [schema.const]));
  if (schema.properties) {
    const fields = Object.entries(schema.properties).map(([name, part]) => [name, inner(part)]);
    return fc.record(Object.fromEntries(fields), { requiredKeys: schema.required ?? [] });
  }
  if (schema.items) return fc.array(inner(schema.items), { maxLength: 2 });
  const byType = { string: texts, number: numbers, integer: numbers, boolean: fc.boolean() };
  return byType[schema.type] ?? fc.jsonValue({ maxDepth: 2 });
}

function requestsTo(path, method, { parameters = [], requestBody }, schemas, ids) {
  const inPlace = (place) => parameters.filter((parameter) => parameter.in === place);
  const segment = ({ name }) => [name, fc.oneof(texts, fc.constant(ids[name] ?? 'none'))];
  const queries = inPlace('query').filter(({ name }) => name !== 'wait');
  const properties = Object.fromEntries(queries.map(({ name, schema }) => [name, schema]));
  const required = queries.filter((one) => one.required).map(({ name }) => name);
  const body = requestBody?.content['application/json'].schema;
  const encode = (text) => encodeURIComponent(String(text).toWellFormed());

  return fc
    .tuple(
      fc.record(Object.fromEntries(inPlace('path').map(segment))),
      valuesOf({ properties, required }, schemas),
      body ? valuesOf(body, schemas) : fc.constant(undefined),
    )
    .map(([segments, query, json]) => ({
      method: method.toUpperCase(),
      url: `${path.replace(/\{(\w+)\}/g, (_, name) => encode(segments[name]))}?${new URLSearchParams(query)}`,
      body: JSON.stringify(json),
    }));
}

test('no API request makes the gateway fail inside', { timeout: TIMEOUT_MS }, async () => {
  const gateway = await startTestGateway({ config: { default_agent: 'echo', agents: { echo } } });
  const { thread_id, run_id } = await gateway.ask(await gateway.newThread('echo'), 'hello');
  const schedule = { kind: 'interval', every_hours: 24 };
  const { automation_id } = await gateway.client.automations.create({
    label: 'a',
    prompt: 'b',
    schedule,
  });
  const { paths, components } = await (await gateway.fetch('/api/openapi.json')).json();

  const requests = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).flatMap(([method, operation]) => {
      // What is deleted could not be used by later requests.
      const ids = method === 'delete' ? {} : { thread_id, run_id, automation_id };
      const takesInput = operation.parameters || operation.requestBody;
      return takesInput ? requestsTo(path, method, operation, components.schemas, ids) : [];
    }),
  );
  const statuses = new Set();
  const property = fc.asyncProperty(fc.oneof(...requests), async ({ url, ...init }) => {
    const response = await gateway.fetch(url, init);
    const reply = await response.text();
    statuses.add(response.status);
    expect(response.status, reply).toBeLessThan(500);
    if (!response.ok) expect(JSON.parse(reply).error.message).toBeTruthy();
  });
  await fc.assert(property, fuzzing(600));
  expect([...statuses]).toEqual(expect.arrayContaining([200, 201, 202, 400, 404]));
});

test('no MCP message does, and none is left unanswered', { timeout: TIMEOUT_MS }, async () => {
  const gateway = await startTestGateway();
  const run = await holdRun(gateway);
  const junk = fc.oneof(texts, numbers, fc.jsonValue({ maxDepth: 2 }));
  const mostly = (usual) =>
    fc.oneof({ arbitrary: usual, weight: 4 }, { arbitrary: junk, weight: 1 });
  const some = (fields) => mostly(fc.record(fields, { requiredKeys: [] }));
  const methods = ['initialize', 'tools/call', 'tools/list', 'ping', 'notifications/cancelled'];
  const watch = some({ server: texts, tool: texts, arguments: junk, every_seconds: numbers });
  const message = fc.record({
    jsonrpc: mostly(fc.constant('2.0')),
    id: mostly(fc.nat()),
    method: mostly(fc.constantFrom(...methods)),
    params: some({
      name: mostly(fc.constantFrom('status', 'schedule_followup')),
      arguments: some({ delay_seconds: numbers, prompt: texts, watch }),
      _meta: some({ progressToken: junk }),
      requestId: junk,
    }),
  });

  const property = fc.asyncProperty(
    mostly(fc.oneof(message, fc.array(message, { maxLength: 3 }))),
    async (body) => {
      const response = await post(run.servers.garyx, body);
      const reply = await response.text();
      expect(response.status, reply).toBeLessThan(500);
      expect(reply).not.toMatch(/Cannot read|is not a function|is not iterable/);
    },
  );
  await fc.assert(property, fuzzing(300));
  expect((await run.finish()).status).toBe('completed');
});
