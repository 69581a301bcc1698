// Each test lists the edits that a page needs, so that a failure says what to write.
import { beforeAll, expect, test } from 'vitest';
import { ERROR_STATUS } from '../../src/protocol/errors.ts';
import { ThreadEvent } from '../../src/protocol/events.ts';
import { methodsOf } from '../release/surface.ts';
import { startTestGateway } from '../support/gateway.ts';
import { names, rowsOf } from './page.ts';

const PAGING = ['limit', 'cursor'];
const rows = rowsOf('api.md');
let gateway;

beforeAll(async () => {
  gateway = await startTestGateway();
});

/** The page may give a path's parameters shorter names. */
const shapeOf = (route) => route.replace(/:\w+/g, ':');

async function routes() {
  const { paths, components } = await (await gateway.fetch('/api/openapi.json')).json();
  const resolve = (schema) => components.schemas[schema?.$ref?.split('/').at(-1)] ?? schema;
  return Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, { summary, parameters = [], requestBody }]) => ({
      route: `${method.toUpperCase()} ${path.replace(/\{(\w+)\}/g, ':$1')}`,
      summary,
      inputs: [
        ...parameters.filter((one) => one.in === 'query').map(({ name }) => name),
        ...Object.keys(resolve(requestBody?.content['application/json']?.schema)?.properties ?? {}),
      ].filter((name) => !PAGING.includes(name)),
    })),
  );
}

test('docs/api.md has a row for each route, which names what the route takes', async () => {
  const edits = (await routes()).flatMap(({ route, summary, inputs }) => {
    const row = rows.find(({ key }) => shapeOf(key) === shapeOf(route));
    if (!row) return `Add a row: | \`${route}\` | ${summary}. |`;
    const unnamed = inputs.filter((name) => !names(row.rest, name));
    return unnamed.map((name) => `Name \`${name}\` in the row of ${row.key}.`);
  });
  expect(edits).toEqual([]);
});

test('docs/api.md has no row for a route that does not exist', async () => {
  const served = (await routes()).map(({ route }) => shapeOf(route));
  const stale = rows.filter(({ key }) => /^[A-Z]+ \//.test(key) && !served.includes(shapeOf(key)));
  expect(stale.map(({ key }) => `Remove the row of ${key}.`)).toEqual([]);
});

test('docs/api.md has a row for each type of event', () => {
  const types = ThreadEvent.options.map(({ shape }) => shape.type.value);
  const missing = types.filter((type) => !rows.some(({ key }) => key === type));
  expect(missing.map((type) => `Add a row for \`${type}\` under Events.`)).toEqual([]);
});

test('docs/api.md gives the status of each error code', () => {
  const missing = Object.entries(ERROR_STATUS).filter(
    ([code, status]) => !rows.some(({ key, rest }) => key === code && rest.includes(` ${status} `)),
  );
  expect(missing.map(([code, status]) => `Add a row: | \`${code}\` | ${status} | … |`)).toEqual([]);
});

test("docs/client.md lists the client's methods, and no others", () => {
  const listed = rowsOf('client.md')
    .filter(({ key }) => /^client\b/.test(key))
    .flatMap(({ key, rest }) => [...rest.matchAll(/`(\w+)`/g)].map(([, name]) => `${key}.${name}`));
  expect(listed.sort()).toEqual(methodsOf('client.', gateway.client).sort());
});

test('docs/operations.md has a row for each metric', async () => {
  const text = await (await gateway.fetch('/api/metrics')).text();
  const served = [...text.matchAll(/^# TYPE (\w+)/gm)].map(([, name]) => name);
  const listed = rowsOf('operations.md').map(({ key }) => key);
  expect(listed.filter((key) => /^(garyx|process|nodejs)_/.test(key)).sort()).toEqual(
    served.sort(),
  );
});
