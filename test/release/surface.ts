// All that a program can rely on, as flat lines. It is read from the built product wherever that
// can be done, so that moving or renaming source changes no line.
import { execFile } from 'node:child_process';
import { on, once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { WebSocket } from 'ws';
import * as z from 'zod';
import { SocketRequest } from '../../src/protocol/socket.ts';
import { connect } from '../mcp/support.ts';
import { BIN, echo, startTestGateway } from '../support/gateway.ts';
import { holdRun } from '../support/held-run.ts';

const REQUIRED = ' is required';
const ROOT = new URL('../../', import.meta.url);

/**
 * What a program written against `released` would trip on today: a line that is gone, or an input
 * that it did not have to give. The required parts of something new are no concern of it.
 */
export function breaks(released: string[], today: string[]) {
  const [before, now] = [new Set(released), new Set(today)];
  const gone = released.filter((line) => !line.endsWith(REQUIRED) && !now.has(line));
  const demanded = today.filter((line) => {
    if (!line.endsWith(REQUIRED) || before.has(line)) return false;
    const owner = line.slice(0, -REQUIRED.length).replace(/[ .][^ .]+$/, '');
    return before.has(owner) || before.has(`${owner}: object`);
  });
  return [...gone.map((line) => `gone: ${line}`), ...demanded.map((line) => `new: ${line}`)];
}

export async function readSurface() {
  const gateway = await startTestGateway({
    config: { agents: { echo } },
  });
  const readers = [routes, socket, commandLine, configKeys, slashCommands, tools, metrics, client];
  const lines = await Promise.all(readers.map((read) => read(gateway)));
  return [...new Set(lines.flat())].sort();
}

async function routes(gateway) {
  const api = await (await gateway.fetch('/api/openapi.json')).json();
  const schemaOf = (body) => body?.content?.['application/json']?.schema;
  const operation = (name, { parameters = [], requestBody, responses }) => [
    name,
    ...parameters.flatMap(({ in: place, name: key, required, schema }) => [
      ...fields(`${name} ${place}:${key}`, schema, api, 'input'),
      ...(required ? [`${name} ${place}:${key}${REQUIRED}`] : []),
    ]),
    ...fields(`${name} body`, schemaOf(requestBody), api, 'input'),
    ...Object.entries(responses).flatMap(([status, reply]) =>
      fields(status === 'default' ? 'route error' : `${name} ${status}`, schemaOf(reply), api),
    ),
  ];
  return Object.entries(api.paths).flatMap(([path, methods]) =>
    Object.entries(methods).flatMap(([method, described]) =>
      operation(`route ${method.toUpperCase()} ${path}`, described),
    ),
  );
}

/** What the gateway sends has no schema, so a real conversation shows it. */
async function socket(gateway) {
  const thread_id = await gateway.newThread('echo');
  const headers = { authorization: `Bearer ${gateway.token}` };
  const ws = new WebSocket(`${gateway.url.replace('http', 'ws')}/api/ws`, { headers });
  await once(ws, 'open');
  const ask = (type, rest = {}) => ws.send(JSON.stringify({ id: type, type, thread_id, ...rest }));
  const requests = z.toJSONSchema(SocketRequest, { io: 'input' });
  const lines = fields('socket request', requests, requests, 'input');

  ask('nonsense');
  ask('subscribe');
  ask('send', { text: 'Hello.' });
  for await (const [data] of on(ws, 'message', { close: ['close'] })) {
    const message = JSON.parse(data);
    const { type, id, event } = message;
    lines.push(...keysOf(`socket ${type}(${id ?? event?.type})`, message));
    if (id === 'unsubscribe') break;
    if (event?.type === 'run_ended') for (const last of ['interrupt', 'unsubscribe']) ask(last);
  }
  ws.close();
  return lines;
}

export async function readCommandTree(env) {
  const reporter = new URL('command-tree.mjs', import.meta.url).href;
  const args = ['--import', reporter, BIN, '--help'];
  await promisify(execFile)(process.execPath, args, { env });
  return readJson(join(env.TMPDIR, 'command-tree.json'));
}

async function commandLine({ env }) {
  const input = (name, { isRequired, variadic, choices = [] }) => [
    name,
    ...(isRequired ? [name + REQUIRED] : []),
    ...(variadic ? [`${name} takes several`] : []),
    ...choices.map((choice) => `${name} = ${choice}`),
  ];
  const command = (parent, { names, options, operands, commands }) =>
    names.flatMap((word) => {
      const name = `${parent} ${word}`;
      return [
        name,
        ...operands.flatMap((operand, index) => input(`${name} <${index + 1}>`, operand)),
        ...options.flatMap((one) => one.forms.flatMap((form) => input(`${name} ${form}`, one))),
        ...commands.flatMap((child) => command(name, child)),
      ];
    });
  return command('cli', await readCommandTree(env));
}

function configKeys({ env }) {
  const schema = readJson(join(env.GARYX_HOME, 'garyx.schema.json'));
  return fields('config', schema, schema, 'input');
}

async function slashCommands(gateway) {
  return (await gateway.client.commands.list()).commands.map(({ name }) => `slash /${name}`);
}

async function tools(gateway) {
  const run = await holdRun(gateway);
  const listed = await (await connect(run, 'garyx')).listTools();
  return listed.tools.flatMap(({ name, inputSchema, outputSchema }) => [
    `tool ${name}`,
    ...fields(`tool ${name} arguments`, inputSchema, inputSchema, 'input'),
    ...fields(`tool ${name} result`, outputSchema, outputSchema),
  ]);
}

async function metrics(gateway) {
  const text = await (await gateway.fetch('/api/metrics')).text();
  return [...text.matchAll(/^# TYPE (.+)$/gm)].map(([, nameAndType]) => `metric ${nameAndType}`);
}

async function client({ url, token }) {
  const paths = readJson(new URL('package.json', ROOT)).exports['./client'];
  const exported = await import(new URL(paths.default, ROOT).href);
  const declarations = readFileSync(new URL(paths.types, ROOT), 'utf8');
  const types = [...declarations.matchAll(/^export type \{(.+?)\}/gms)].flatMap(([, names]) =>
    names.match(/\w+(?=\s*(,|$))/g),
  );
  return [
    ...Object.keys(exported).map((name) => `client export ${name}`),
    ...types.map((name) => `client type ${name}`),
    ...methodsOf('client method ', new exported.GaryxClient({ url, token })),
  ];
}

/** Names a schema's parts by their paths, since the names of its definitions are not on the wire. */
function fields(path, schema, document, direction = 'output') {
  if (typeof schema !== 'object') return [];
  const within = (at, part) => fields(at, part, document, direction);
  if (schema.$ref) {
    const steps = schema.$ref.split('/').slice(1);
    const target = steps.reduce((node, step) => node[step], document);
    return within(path, target);
  }
  const variants = schema.anyOf ?? schema.oneOf ?? schema.allOf;
  if (variants) return variants.flatMap((variant) => within(path, variant));

  const { type = 'any', properties = {}, required = [] } = schema;
  const tag = (properties.type ?? properties.kind ?? properties.transport) || {};
  const [variant, ...others] = valuesOf(tag);
  const name = variant && others.length === 0 ? `${path}(${variant})` : path;
  // A reply that is no longer ever null breaks nobody.
  const types = [type].flat().filter((one) => one !== 'null' || direction === 'input');
  return [
    ...types.map((one) => `${name}: ${one === 'integer' ? 'number' : one}`),
    ...valuesOf(schema).map((value) => `${name} = ${value}`),
    ...(direction === 'input' ? required.map((key) => `${name}.${key}${REQUIRED}`) : []),
    ...Object.entries(properties).flatMap(([key, part]) => within(`${name}.${key}`, part)),
    ...within(`${name}.*`, schema.additionalProperties),
    ...within(`${name}[]`, schema.items),
  ];
}

function valuesOf(schema) {
  return schema.enum ?? ('const' in schema ? [schema.const] : []);
}

function keysOf(path, value) {
  if (typeof value !== 'object' || value === null) return [path];
  return [path, ...Object.entries(value).flatMap(([key, part]) => keysOf(`${path}.${key}`, part))];
}

export function methodsOf(prefix, object) {
  if (object === null || object === Object.prototype) return [];
  const own = Object.getOwnPropertyNames(object).flatMap((key) => {
    if (typeof object[key] === 'object') return methodsOf(`${prefix}${key}.`, object[key]);
    return key === 'constructor' ? [] : [prefix + key];
  });
  return [...own, ...methodsOf(prefix, Object.getPrototypeOf(object))];
}

function readJson(path) {
  return JSON.parse(readFileSync(path, 'utf8'));
}
