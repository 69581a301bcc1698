// JSON text as any program might write it, and not only as JSON.stringify would.
import fc from 'fast-check';

const digits = (maxLength) => fc.stringMatching(new RegExp(`^[0-9]{1,${maxLength}}$`));
const optional = (part) => fc.oneof(fc.constant(''), part);
const joined = (...parts) => fc.tuple(...parts).map((texts) => texts.join(''));
const ODD_NUMBERS = '1234567890123456789 -9223372036854775808 -0 1.0 1e400 1E+2 0.10 5e-324 1e-999';

const number = fc.oneof(
  fc.constantFrom(...ODD_NUMBERS.split(' ')),
  joined(
    optional(fc.constant('-')),
    fc.bigInt({ min: 0n, max: 10n ** 30n }),
    optional(joined(fc.constant('.'), digits(25))),
    optional(joined(fc.constantFrom('e', 'E-', 'e+'), digits(3))),
  ),
);

const PIECES = String.raw`a é 😀 \u00e9 \u00E9 \ud83d\ude00 \ud800 \u0000 \/ \\ \" \n { ] : , $& data:`;
const string = fc
  .array(fc.constantFrom(...PIECES.split(' '), ' ', '\u2028'), { maxLength: 6 })
  .map((pieces) => `"${pieces.join('')}"`);
/** Few enough that they repeat, and with those that JavaScript reorders or treats as its own. */
const key = fc.oneof(
  string,
  fc.constantFrom('"2"', '"1"', '"id"', '"\\u0069d"', '"__proto__"', '"toJSON"', '"_meta"'),
);

/** `spaces` are what may stand between tokens. */
export function jsonText(spaces = ['', '', ' ', '\t', '\n', '\r\n']) {
  const space = fc.constantFrom(...spaces);
  const padded = (part) => joined(space, part, space);
  const list = (open, item, close) =>
    fc.array(item, { maxLength: 4 }).map((items) => `${open}${items.join(',')}${close}`);
  const nested = (inner) =>
    fc
      .tuple(fc.nat(200), inner)
      .map(([depth, text]) => `${'[{"a":'.repeat(depth)}${text}${'}]'.repeat(depth)}`);
  const scalar = fc.oneof(number, string, fc.constantFrom('true', 'false', 'null'));

  return fc.letrec((tie) => ({
    value: fc.oneof({ maxDepth: 3 }, scalar, tie('array'), tie('object'), nested(scalar)),
    array: list('[', padded(tie('value')), ']'),
    object: list('{', joined(padded(key), fc.constant(':'), padded(tie('value'))), '}'),
  }));
}
