import fc from 'fast-check';
import { findNodeAtLocation } from 'jsonc-parser';
import { expect, test } from 'vitest';
import { decode } from '../../src/config/encoding.ts';
import { locateHome } from '../../src/config/home.ts';
import { removeValue, setValue } from '../../src/config/jsonc/edit.ts';
import { parseDocument } from '../../src/config/jsonc/parse.ts';
import { inspectConfig } from '../../src/config/load.ts';
import { AgentConfig } from '../../src/config/schema/agents.ts';
import { HttpServerConfig, StdioServerConfig } from '../../src/config/schema/servers.ts';
import { UNICODE_ENCODINGS } from './scratch.ts';

const options = { seed: 17, numRuns: 200 };
const read = (text) => JSON.stringify(parseDocument(text, 'file').value);

const word = fc.oneof(
  fc.string({ unit: 'grapheme', maxLength: 5 }),
  fc.constantFrom('//', '/*', '*/', '",', '\\', '[\n', '${A}', '\u00a0', '\u2028', 'constructor'),
);
const key = word.filter((name) => name !== '__proto__' && !/^\d+$/.test(name));
const { value, object } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(word, fc.integer(), fc.boolean(), fc.constant(null)),
    fc.array(tie('value'), { maxLength: 3 }),
    tie('object'),
  ),
  object: fc.dictionary(key, tie('value'), { maxKeys: 4, noNullPrototype: true }),
}));

const GAPS = ['', '', ' ', '\t', '\n  ', '\r\n', '\r', '\u00a0', '/* §, "} */', ' // §, ]"\n'];

/** An object, and a text of it with blanks, comments and trailing commas wherever they may be. */
const document = fc.tuple(object, fc.infiniteStream(fc.nat(999))).map(([root, choices]) => {
  const choose = (list) => list[choices.next().value % list.length];
  const write = (item) => choose(GAPS) + token(item) + choose(GAPS);
  const list = (items) => items.join(',') + (items.length ? choose(['', ',']) : '') + choose(GAPS);
  const token = (item) => {
    if (Array.isArray(item)) return `[${list(item.map(write))}]`;
    if (typeof item !== 'object' || item === null) return JSON.stringify(item);
    return `{${list(Object.entries(item).map(([name, inner]) => `${write(name)}:${write(inner)}`))}}`;
  };
  return { root, text: write(root) };
});

/** Every object and list in a value, with its path. */
function containers(item, path = []) {
  if (typeof item !== 'object' || item === null) return [];
  const inner = Object.entries(item).flatMap(([name, child]) =>
    containers(child, [...path, Array.isArray(item) ? Number(name) : name]),
  );
  return [{ item, path }, ...inner];
}

function isSubsequence(short, long) {
  let at = 0;
  for (let index = 0; index < long.length; index++) if (long[index] === short[at]) at++;
  return at >= short.length;
}

test('any layout in any encoding reads as its value, and saves as the same bytes', () => {
  const encoding = fc.constantFrom(...Object.values(UNICODE_ENCODINGS));
  fc.assert(
    fc.property(
      document,
      encoding,
      fc.constantFrom('', '\ufeff'),
      ({ root, text }, encode, mark) => {
        const bytes = encode(mark + text);
        const decoded = decode(bytes);
        expect(read(decoded.text)).toBe(JSON.stringify(root));
        expect(decoded.encode(decoded.text).equals(bytes)).toBe(true);
      },
    ),
    options,
  );
});

test('a damaged file either reads or names a line and column', () => {
  fc.assert(
    fc.property(document, fc.nat(), fc.uint8Array({ maxLength: 4 }), ({ text }, place, noise) => {
      const bytes = Buffer.from(text);
      const at = place % bytes.length;
      const damaged = Buffer.concat([bytes.subarray(0, at), noise, bytes.subarray(at + 1)]);
      try {
        read(decode(damaged).text);
      } catch (error) {
        expect(error.message).toMatch(/^file, line \d+, column \d+: /);
      }
    }),
    options,
  );
});

test('adding a value only inserts text', () => {
  fc.assert(
    fc.property(document, fc.nat(), value, ({ root, text }, pick, added) => {
      const expected = structuredClone(root);
      const all = containers(expected);
      const { item, path } = all[pick % all.length];
      const name = Array.isArray(item) ? item.length : 'a new key';
      item[name] = added;
      const edited = setValue(text, [...path, name], added);
      expect(read(edited)).toBe(JSON.stringify(expected));
      expect(isSubsequence(text, edited)).toBe(true);
    }),
    options,
  );
});

test('replacing or removing a value changes that value alone, and keeps the comments outside it', () => {
  const comments = (text) => text.split('§, ').length - 1;
  fc.assert(
    fc.property(document, fc.nat(), value, ({ root, text }, pick, replacement) => {
      const expected = structuredClone(root);
      const members = containers(expected).flatMap(({ item, path }) =>
        Object.keys(item).map((name) => ({
          item,
          path,
          name: Array.isArray(item) ? Number(name) : name,
        })),
      );
      fc.pre(members.length > 0);
      const { item, path, name } = members[pick % members.length];
      const isPlain = typeof item[name] !== 'object';

      item[name] = replacement;
      const replaced = setValue(text, [...path, name], replacement);
      expect(read(replaced)).toBe(JSON.stringify(expected));
      if (isPlain) expect(comments(replaced)).toBe(comments(text));

      if (Array.isArray(item)) item.splice(name, 1);
      else delete item[name];
      const removed = removeValue(replaced, [...path, name]);
      expect(read(removed)).toBe(JSON.stringify(expected));
      const node = findNodeAtLocation(parseDocument(replaced, 'file').tree, [...path, name]);
      const { offset, length } = Array.isArray(item) ? node : node.parent;
      const inside = comments(replaced.slice(offset, offset + length));
      expect(comments(removed)).toBe(comments(replaced) - inside);
    }),
    options,
  );
});

test('no server entry can refuse the file, and no value at all can crash the loader', () => {
  const keys = [AgentConfig, StdioServerConfig, HttpServerConfig].flatMap(({ shape }) =>
    Object.keys(shape),
  );
  const pasted = [
    'type',
    'disabled',
    'timeout',
    'env_vars',
    'auth',
    'scopes',
    'bearer_token',
    'env_http_headers',
  ];
  const likely = fc.constantFrom('a', 'https://a:%@b.example/', 'run', { A: 'b' }, ['c']);
  const entry = fc.dictionary(fc.constantFrom(...keys, ...pasted), fc.oneof(likely, value), {
    maxKeys: 4,
  });
  const section = fc.dictionary(key, fc.oneof(entry, entry, value), { maxKeys: 3 });
  const env = { HOME: '/nowhere' };
  const inspect = (file) => inspectConfig(JSON.stringify(file), locateHome(env), env);
  fc.assert(
    fc.property(section, value, (entries, gateway) => {
      const { config, brokenServers } = inspect({ mcp_servers: entries });
      const names = Object.keys(entries).filter((name) => entries[name] !== null);
      expect([...Object.keys(config.mcp_servers), ...brokenServers.keys()].sort()).toEqual(
        names.sort(),
      );

      const other = inspect({ gateway, agents: entries });
      expect(other.config === undefined).toBe(other.errors.length > 0);
    }),
    options,
  );
});
