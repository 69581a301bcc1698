import { escape as nodeEscape } from 'node:querystring';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { RawJson } from '../../src/base/raw-json.ts';
import { HIDDEN_FROM_AGENT, markerRefusal } from '../../src/base/redactor/markers.ts';
import { Redactor } from '../../src/base/redactor/redactor.ts';

function redactorOf(...secrets) {
  const redactor = new Redactor();
  for (const secret of secrets) redactor.add(secret);
  return redactor;
}

const inJson = (text) => JSON.stringify(text).slice(1, -1);
const asUnit = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
const asCapitalUnit = (unit) => `\\u${asUnit(unit).slice(2).toUpperCase()}`;

/** Node's own encoders, and what those of other languages do on top of them. */
const JSON_ENCODERS = {
  node: inJson,
  python: (text) => inJson(text).replace(/[^ -~]/g, asUnit),
  php: (text) => JSON_ENCODERS.python(text).replaceAll('/', '\\/'),
  go: (text) => inJson(text).replace(/[<>&]/g, asUnit),
  dotnet: (text) =>
    text.replace(/[^ -~]|["'+<>&`\\]/g, (unit) => (unit === '\\' ? '\\\\' : asCapitalUnit(unit))),
};
const URL_ENCODERS = {
  component: encodeURIComponent,
  uri: encodeURI,
  query: nodeEscape,
  form: (text) => new URLSearchParams({ a: text }).toString().slice(2),
  lowerCase: (text) => encodeURIComponent(text).replace(/%../g, (hex) => hex.toLowerCase()),
  python: (text) => encodeURIComponent(text).replaceAll('%2F', '/'),
};
const encoders = [...Object.values(JSON_ENCODERS), ...Object.values(URL_ENCODERS)];
const anEncoding = fc
  .array(fc.constantFrom(...encoders), { maxLength: 3 })
  .map((layers) => (text) => layers.reduce((sum, encode) => encode(sum), text));

const textOf = (characters, minLength, maxLength) =>
  fc.array(fc.constantFrom(...characters), { minLength, maxLength }).map((all) => all.join(''));
const AWKWARD = [...'abnu25CF/+ &="\'<%\\\n\tü密🔑'];
/** Its digit keeps it from being a word, and out of the text around it. */
const aSecret = fc
  .tuple(textOf(AWKWARD, 4, 12), textOf(AWKWARD, 4, 12))
  .map((halves) => halves.join('7'));
const someText = textOf(AWKWARD, 0, 20);
/** Nobody could tell whose an escape is that touches the secret, so a `~` parts them. */
const aCase = fc.record({
  secrets: fc.array(aSecret, { minLength: 1, maxLength: 5 }),
  before: someText.map((text) => `${text}~`),
  after: someText.map((text) => `~${text}.`),
  encode: anEncoding,
});
const SEEDED = { seed: 1, numRuns: 400 };

describe('generated secrets, spelt by up to three encoders in turn,', () => {
  test('never pass, and all other text is untouched', () => {
    const property = fc.property(aCase, ({ secrets, before, after, encode }) => {
      const redactor = redactorOf(...secrets);
      const text = secrets.map((secret) => encode(before + secret + after)).join('');
      const clean = `${encode(before)}[redacted]${encode(after)}`;
      expect(redactor.text(text)).toBe(clean.repeat(secrets.length));
      expect(redactor.text(encode(before + after))).toBe(encode(before + after));
    });
    fc.assert(property, SEEDED);
  });

  test('never pass, whatever touches them', () => {
    const property = fc.property(
      aSecret,
      someText,
      someText,
      anEncoding,
      (secret, a, b, encode) => {
        const hidden = redactorOf(secret).text(encode(a + secret + b));
        expect(hidden).toContain('[redacted]');
        expect(hidden).not.toContain(encode(secret));
      },
    );
    fc.assert(property, SEEDED);
  });

  test('go from the strings of JSON text, of which every other byte stays', () => {
    const anOuter = fc.constantFrom(...Object.values(JSON_ENCODERS));
    const property = fc.property(aCase, anOuter, ({ secrets, before, after, encode }, outer) => {
      const around = (value) =>
        `{ "9":1234567890123456789, "1":"${outer(before)}",\n"1":[1.0, ${value}, "${outer(after)}"]}`;
      const json = around(`"${outer(encode(before + secrets[0] + after))}"`);
      const clean = JSON.stringify(`${encode(before)}[redacted]${encode(after)}`);
      expect(redactorOf(...secrets).json({ raw: new RawJson(json) }).raw.text).toBe(around(clean));
    });
    fc.assert(property, SEEDED);
  });

  test('go from streamed text as from the whole, wherever it is cut', () => {
    const aSize = fc.integer({ min: 1, max: 12 });
    const property = fc.property(aCase, aSize, ({ secrets, before, after, encode }, size) => {
      const redactor = redactorOf(...secrets);
      const text = encode(before + secrets[0] + after);
      const pieces = text.match(new RegExp(`.{1,${size}}`, 'gs'));
      expect(pieces.map(redactor.stream()).join('')).toBe(redactor.text(text));
    });
    fc.assert(property, SEEDED);
  });
});

test("a token goes as Python's quote, quote_plus and json.dumps spell it", () => {
  const spellings = [
    'a/b%2Bc/schl%C3%BCssel-42',
    'a%2Fb%2Bc%2Fschl%C3%BCssel-42',
    'a/b+c/schl\\u00fcssel-42',
    'a/b+c/schl\\\\u00fcssel-42',
  ];
  const redactor = redactorOf('a/b+c/schlüssel-42');
  for (const spelling of spellings) expect(redactor.text(`<${spelling}>`)).toBe('<[redacted]>');
});

test('secrets that contain or overlap one another go whole', () => {
  const redactor = redactorOf('abcd1234', 'abcd1234-ijkl', 'ijkl-5678');
  expect(redactor.text('abcd1234-ijkl, abcd1234-ijkl-5678')).toBe('[redacted], [redacted]');
});

test('a secret that repeats its own start goes from a stream, wherever that is cut', () => {
  const secret = 'abababXYab';
  const redactor = redactorOf(secret);
  const word = fc.constantFrom(secret, 'ab', 'abababX', 'Y', ' ');
  const property = fc.property(fc.array(word), fc.integer({ min: 1, max: 12 }), (words, size) => {
    const text = `${words.join('')}.`;
    const pieces = text.match(new RegExp(`.{1,${size}}`, 'g'));
    expect(pieces.map(redactor.stream()).join('')).toBe(redactor.text(text));
  });
  fc.assert(property, SEEDED);
});

test('a secret that is learnt later is found in text that was clean before', () => {
  const redactor = redactorOf('canary-1234');
  expect(redactor.text('a later-5678')).toBe('a later-5678');
  redactor.add('later-5678');
  expect(redactor.text('a later-5678')).toBe('a [redacted]');
});

test("another's JSON loses a secret wherever it is, and its clean parts are not copied", () => {
  const clean = { list: [1, null, 'plain'], raw: new RawJson('["plain"]') };
  const value = { clean, 'canary-1234': [{ note: 'a canary-1234 b' }] };
  const redacted = redactorOf('canary-1234').json(value);
  expect(redacted).toEqual({ clean, '[redacted]': [{ note: 'a [redacted] b' }] });
  expect(redacted.clean).toBe(clean);
});

test('JSON text keeps what only looks like a secret: a number, or the tail of an escape', () => {
  const json = '[123456789, "a\\name-1234", 123456789]';
  expect(redactorOf('123456789', 'name-1234').jsonText(json)).toBe(json);
});

test('JSON text of any depth loses its secret', () => {
  const nested = (text) => `${'['.repeat(50_000)}"${text}"${']'.repeat(50_000)}`;
  expect(redactorOf('canary-1234').jsonText(nested('canary-1234'))).toBe(nested('[redacted]'));
});

test('a record of ours loses a secret from its free text and arguments alone', () => {
  const names = { agent_id: 'shop-2024', tool: 'query_shop-2024', workspace_dir: '/srv/shop-2024' };
  const recordWith = (word) => ({
    ...names,
    error: { code: 'shop-2024', message: `No ${word}` },
    warnings: [word],
    arguments: { tool: word },
  });
  expect(redactorOf('shop-2024').record(recordWith('shop-2024'))).toEqual(recordWith('[redacted]'));
});

describe('a secret that is an ordinary word', () => {
  const redactor = redactorOf('bookshop');

  test.each([
    'postgresql://bookshop:@@@localhost/bookshop',
    'DB_PASSWORD=@@\nDB_NAME=bookshop',
    'PGPASSWORD="@@" psql bookshop',
    'Server=db;Database=bookshop;Pwd=@@;',
    '{"password": "@@", "user": "bookshop"}',
    '{"name": "DB_PASSWORD", "value": "@@"}',
    '["--user", "bookshop", "--db-password", "@@"]',
    'api_key: @@',
    'LICENSE_KEY=@@',
    'DB_PASSWORD_PROD=@@\nPGUSER=bookshop',
    'PORT=1\npwd=@@',
    '{"dbPass": "@@"}',
    'serve --pat @@',
    'Authorization: Bearer @@',
    "CREATE USER bookshop WITH PASSWORD '@@'",
  ])('is hidden as the credential of %j, in any spelling and in pieces', (template) => {
    const [before, after] = template.split('@@');
    for (const encode of [String, inJson, JSON_ENCODERS.php, JSON_ENCODERS.dotnet]) {
      const text = `${encode(`${before}bookshop${after}`)};`;
      const clean = `${encode(before)}[redacted]${encode(after)};`;
      expect(redactor.text(text)).toBe(clean);
      expect([...text].map(redactor.stream()).join('')).toBe(clean);
    }
  });

  test('is hidden as the password of a URL inside a URL', () => {
    const text = (word) => `?db=${encodeURIComponent('pg://bookshop:')}${word}%40db`;
    expect(redactor.text(text('bookshop'))).toBe(text('[redacted]'));
  });

  test('is hidden under a key that names a credential, parsed or not', () => {
    const valueWith = (word) => ({ bookshop: 'bookshop', password: word, args: ['--token', word] });
    const [value, clean] = [valueWith('bookshop'), valueWith('[redacted]')];
    expect(redactor.json(value)).toEqual(clean);
    expect(redactor.jsonText(JSON.stringify(value))).toBe(JSON.stringify(clean));
  });

  test.each([
    'from bookshop import models',
    'query_bookshop',
    '/srv/bookshop/app.py',
    '{"key": "bookshop"}',
    'PASSWORD_FILE=bookshop',
    'bypass=bookshop',
    '{"name": "DB_NAME", "value": "bookshop"}',
    'password=bookshops',
    'Reset the password bookshop staff use',
  ])('stays in %j', (text) => {
    expect(redactor.text(text)).toBe(text);
  });

  test.each(['xkcdqwrtzp', 'abcdefghijklmnop', 'bookShop', 'bookshop1'])('%s is none', (secret) => {
    expect(redactorOf(secret).text(`a ${secret} b`)).toBe('a [redacted] b');
  });
});

test("the agent's marker is known in arguments however it is spelt, and the plain word is not", () => {
  for (const encode of [String, encodeURIComponent, (text) => text.replace(/\W/g, asUnit)]) {
    const args = new RawJson(`{"content":"TOKEN=${encode(HIDDEN_FROM_AGENT)}"}`);
    expect(markerRefusal(args)).toContain('stands for a secret');
  }
  expect(markerRefusal({ content: 'TOKEN=[redacted]' })).toBeUndefined();
  expect(markerRefusal(['[redacted]'])).toBeUndefined();
});

test('a search in steps finds a secret wherever a step ends, in any spelling', () => {
  const redactor = redactorOf('canary-1234');
  const json = '["cancanary-123 x","a canary-1234","\\u0063anary\\u002d1234","canary"]';
  for (let length = 1; length < json.length / 2; length++) {
    const steps = redactor.jsonTextInSteps(json, '[redacted]', length);
    let step = steps.next();
    expect(step.done).toBe(false);
    while (!step.done) step = steps.next();
    expect(step.value).toBe('["cancanary-123 x","a [redacted]","[redacted]","canary"]');
  }
});
