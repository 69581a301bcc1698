import { mkdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { load, scratchHome, UNICODE_ENCODINGS } from './scratch.ts';

describe('files as people save them', () => {
  const text = [
    '// My gateway',
    '{',
    '  "agents": { "claude": { "system_prompt": "Café 日本 🙂", }, }, /* trailing commas */',
    '  "mcp_servers": { "wiki": { "url": "https://wiki.example.com//mcp" } }, // not the URL',
    '}',
  ].join('\r\n');

  describe.each(Object.entries(UNICODE_ENCODINGS))('%s', (_name, encode) => {
    test.each([
      ['with a byte-order mark', '\ufeff'],
      ['without one', ''],
    ])('loads %s', (_case, mark) => {
      const { current, status } = load(encode(mark + text));
      expect(current.agents.claude.system_prompt).toBe('Café 日本 🙂');
      expect(current.mcp_servers.wiki.url).toBe('https://wiki.example.com//mcp');
      expect(status.warnings).toEqual([]);
    });

    test('loads after a shell has appended a line feed', () => {
      const { current } = load(Buffer.concat([encode(text), Buffer.from('\n')]));
      expect(current.agents.claude.system_prompt).toBe('Café 日本 🙂');
    });
  });

  test('Windows-1252 loads', () => {
    const bytes = Buffer.from('{"agents":{"claude":{"model":"caf\xe9 \x80 \x93x\x94"}}}', 'latin1');
    expect(load(bytes).current.agents.claude.model).toBe('café € “x”');
  });

  test.each([undefined, '', ' \n', '\ufeff', '// nothing yet\n', '{}'])(
    '%j means defaults',
    (file) => {
      const { current } = load(file);
      expect(current.gateway.port).toBe(31_337);
      expect(Object.keys(current.agents)).toEqual([
        'claude',
        'codex',
        'gemini',
        'opencode',
        'qwen',
        'copilot',
      ]);
    },
  );

  test('blanks pasted from a web page count as blanks, except inside text', () => {
    const { current } = load('{\u00a0"agents":\u200b{"claude":\u3000{"model": "a\u00a0b"}}}\n\x1a');
    expect(current.agents.claude.model).toBe('a\u00a0b');
  });
});

describe('a file that cannot be read', () => {
  test.each([
    ['{\r\n  "gateway": {\r\n    "port": 1\r\n}', 'line 4, column 2: a closing "}" is missing'],
    ['{\n  "a": 1\n  "b": 2\n}', 'line 3, column 3: a "," is missing'],
    ['{\n  “gateway”: {}\n}', 'line 2, column 3: use straight double quotes'],
    ['{\n  "a": "b”,\n  "c": 1\n}', 'line 2, column 8: use straight double quotes'],
    ["{ 'a': 1 }", 'line 1, column 3: use double quotes'],
    ['{ gateway: {} }', 'line 1, column 3: this is not JSON. Keys and text go in double quotes'],
    ['```json\n{}\n```', 'line 1, column 1: remove the ``` lines'],
    ['# note\n{}', 'line 1, column 1: comments start with //'],
    ['{ "a": True }', 'line 1, column 8: write true, false or null'],
    ['{ "a": "C:\\Users" }', 'line 1, column 8: write each backslash in a string twice'],
    ['{}\n{}', 'line 2, column 1: this comes after the end'],
    ['"mcpServers": {}', 'Put everything inside one pair of { }'],
    ['[]', 'line 1, column 1: the file must hold one { } object'],
    ['{\n"agents": {},\n"agents": {}}', 'line 3, column 1: "agents" is already set on line 2'],
  ])('%j names the place and the fix', (text, message) => {
    expect(() => load(text)).toThrow(message);
  });

  test.each([100, 100_000])('nesting %i deep is refused', (depth) => {
    expect(() => load(`{"a":${'['.repeat(depth)}${']'.repeat(depth)}}`)).toThrow('nest more than');
  });

  test('a huge file and a folder are refused', () => {
    expect(() => load(' '.repeat(5 * 2 ** 20))).toThrow('larger than 4 MiB');
    const scratch = scratchHome();
    mkdirSync(scratch.home.config, { recursive: true });
    expect(scratch.load).toThrow('it is not a file');
  });

  test('the error does not quote the text', () => {
    const loading = () => load('{ "gateway": { "auth_token": canary-1234 } }');
    expect(loading).toThrow(/^(?!.*canary).*line 1, column 30/);
  });
});
