import * as fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { editConfig } from '../../src/config/edit.ts';
import { removeValue, setValue } from '../../src/config/jsonc/edit.ts';
import { parseKey } from '../../src/config/keys.ts';
import { scratchHome, UNICODE_ENCODINGS } from './scratch.ts';

const set = ({ home, env }, key, value) =>
  editConfig(home, env, (text) => setValue(text, parseKey(key), value));

describe('layout', () => {
  test.each([
    ['{"a":1, /* c */ "b":2}', 'a', 3, '{"a":3, /* c */ "b":2}'],
    ['{ "a": 1 }', 'b', { c: [1, 2] }, '{ "a": 1, "b": { "c": [1, 2] } }'],
    [
      '{\n\t"a": 1 // one\n}',
      'b.c',
      ['x'],
      '{\n\t"a": 1, // one\n\t"b": {\n\t\t"c": ["x"]\n\t}\n}',
    ],
    ['{\r\n    "a": 1,\r\n}\r\n', 'b', 2, '{\r\n    "a": 1,\r\n    "b": 2,\r\n}\r\n'],
    ['{\n  "a": {}\n}', 'a.b', 1, '{\n  "a": {\n    "b": 1\n  }\n}'],
    ['{\n  "a": ["x"]\n}', 'a[1]', 'y', '{\n  "a": ["x", "y"]\n}'],
    ['// later', '"a.b"', 1, '// later\n{\n  "a.b": 1\n}\n'],
  ])('%j with %s set', (text, key, value, expected) => {
    expect(setValue(text, parseKey(key), value)).toBe(expected);
  });

  test.each([
    [
      '{\n  // about a\n  "a": 1,\n  // about b\n  "b": 2\n}',
      'a',
      '{\n  // about a\n  // about b\n  "b": 2\n}',
    ],
    ['{\n  "a": 1, // one, two\n  "b": 2\n}', 'b', '{\n  "a": 1 // one, two\n}'],
    ['{ "a": 1, "b": 2 }', 'a', '{ "b": 2 }'],
    ['{ "a": 1, "b": 2 }', 'b', '{ "a": 1 }'],
    ['{"a": [1, 2, 3]}', 'a[1]', '{"a": [1, 3]}'],
  ])('%j with %s removed', (text, key, expected) => {
    expect(removeValue(text, parseKey(key))).toBe(expected);
  });
});

describe('the file', () => {
  test.each(Object.entries(UNICODE_ENCODINGS))('stays %s', async (_name, encode) => {
    const file = (model) =>
      encode(`\ufeff// 🙂\r\n{ "agents": { "claude": { "model": "${model}" } } }`);
    const scratch = scratchHome(file('a'));
    await set(scratch, 'agents.claude.model', '日本');
    expect(fs.readFileSync(scratch.home.config)).toEqual(file('日本'));
  });

  test('stays Windows-1252, with escapes for what that lacks', async () => {
    const file = (model) =>
      Buffer.from(`// \x80\xe9\n{"agents":{"claude":{"model":"${model}"}}}`, 'latin1');
    const scratch = scratchHome(file('a'));
    await set(scratch, 'agents.claude.model', 'é€日');
    expect(fs.readFileSync(scratch.home.config)).toEqual(file('\xe9\x80\\u65e5'));
  });

  test.each(['日本 🙂', '\ufffd', '\x81'])(
    'in Windows-1252 reads %j back as it was set',
    async (model) => {
      const scratch = scratchHome(Buffer.from('// \x80\xe9\n{}', 'latin1'));
      await set(scratch, 'agents.claude.model', model);
      expect(scratch.load().current.agents.claude.model).toBe(model);
    },
  );

  test('keeps the bytes of a comment in an encoding that Garyx does not know', async () => {
    const shiftJis = '\x8d\xec\x8b\xc6\x97\x70\x81\x42';
    const file = (model) =>
      Buffer.from(`// ${shiftJis}\n{"agents":{"claude":{"model":"${model}"}}}`, 'latin1');
    const scratch = scratchHome(file('a'));
    await set(scratch, 'agents.claude.model', 'b');
    expect(fs.readFileSync(scratch.home.config)).toEqual(file('b'));
  });

  test('is private when new, and points editors to the schema beside it', async () => {
    const scratch = scratchHome();
    await set(scratch, 'gateway.port', 1);
    expect(JSON.parse(scratch.read())).toEqual({
      $schema: './garyx.schema.json',
      gateway: { port: 1 },
    });
    expect(fs.statSync(scratch.home.config).mode & 0o777).toBe(0o600);
    expect(fs.readdirSync(scratch.home.root).sort()).toEqual(['garyx.json', 'garyx.schema.json']);
  });

  test('keeps its symlink and its mode', async () => {
    const scratch = scratchHome();
    const target = scratch.write('dotfiles/garyx.json', {});
    fs.chmodSync(target, 0o640);
    fs.mkdirSync(scratch.home.root);
    fs.symlinkSync('../dotfiles/garyx.json', scratch.home.config);
    await set(scratch, 'gateway.port', 1);
    expect(fs.lstatSync(scratch.home.config).isSymbolicLink()).toBe(true);
    expect(fs.statSync(target).mode & 0o777).toBe(0o640);
    expect(fs.readFileSync(target, 'utf8')).toContain('"port": 1');
  });

  test('is not held up by the lock of an editor that died', async () => {
    const scratch = scratchHome({});
    fs.utimesSync(scratch.write(`${scratch.home.config}.lock`, ''), 1, 1);
    await set(scratch, 'gateway.port', 1);
    expect(scratch.load().current.gateway.port).toBe(1);
  });
});

describe('what an edit may write', () => {
  test.each([
    ['{}', 'gateway.port', 'high', 'gateway.port: must be a number.'],
    ['{}', 'gateway.prot', 1, 'gateway.prot: unknown key. Did you mean "port"?'],
    ['{}', 'mcp_servers.garyx.command', 'a', 'this name is reserved'],
    ['{"gateway": {"port": 1}}', 'gateway.port.x', 1, 'gateway.port has no such place'],
    ['{"gateway": {"port": -1}}', 'default_agent', 'probe', 'gateway.port: must be at least 0.'],
    ['{"gateway": ', 'gateway.port', 1, 'line 1, column 13'],
  ])('%s refuses %s', async (text, key, value, message) => {
    const scratch = scratchHome(text);
    await expect(set(scratch, key, value)).rejects.toThrow(message);
    expect(scratch.read()).toBe(text);
    expect(fs.readdirSync(scratch.home.root)).toEqual(['garyx.json']);
  });

  test('two errors can be mended one at a time', async () => {
    const scratch = scratchHome({ gateway: { port: -1, max_concurrent_runs: 0 }, old: true });
    expect(await set(scratch, 'gateway.port', 1)).toEqual([expect.stringContaining('at least 1')]);
    expect(await set(scratch, 'gateway.max_concurrent_runs', 1)).toEqual([]);
  });

  test('a variable that only the gateway may have is written, with a warning', async () => {
    const scratch = scratchHome({});
    expect(await set(scratch, 'gateway.port', '${PORT}')).toEqual([
      expect.stringContaining('PORT is not set'),
    ]);
    expect(scratch.read()).toContain('"${PORT}"');
  });
});
