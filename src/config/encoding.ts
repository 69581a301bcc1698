import { isUtf8 } from 'node:buffer';
import { createRequire } from 'node:module';
import type Iconv from 'iconv-lite';
import { asEscapes } from '../base/text.ts';

/** A file's text, and the way to save an edited text just as the file was saved. */
export interface Decoded {
  text: string;
  encode(text: string): Buffer;
}

const BOM = '\ufeff';

/** Loading it would slow every command, and UTF-8 does not need it. */
const iconv = (): typeof Iconv => createRequire(import.meta.url)('iconv-lite');

export function decode(bytes: Buffer): Decoded {
  const encoding = encodingOf(bytes);
  // A line feed that a shell appended to UTF-32 is part of a character, and is left out.
  const end = bytes.length - (encoding.startsWith('utf-32') ? bytes.length % 4 : 0);
  const whole =
    encoding === 'utf-8'
      ? bytes.toString()
      : iconv().decode(bytes.subarray(0, end), encoding, { stripBOM: false });
  const mark = whole.startsWith(BOM) ? BOM : '';
  return { text: whole.slice(mark.length), encode: (text) => encode(mark + text, encoding) };
}

/** By the byte-order mark or, since the file starts with ASCII, by where the zero bytes fall. */
function encodingOf(bytes: Buffer): string {
  const start = bytes.toString('hex', 0, 4);
  if (/^(fffe|..00)0000/.test(start)) return 'utf-32le';
  if (/^0000(feff|00..)/.test(start)) return 'utf-32be';
  if (/^(fffe|..00)/.test(start)) return 'utf-16le';
  if (/^(feff|00..)/.test(start)) return 'utf-16be';
  if (start.startsWith('efbbbf') || isUtf8(bytes)) return 'utf-8';
  // Windows-1252 leaves five bytes undefined, which an edit would lose. Latin-1 keeps them all.
  return iconv().decode(bytes, 'windows-1252').includes('\ufffd') ? 'latin1' : 'windows-1252';
}

function encode(text: string, encoding: string): Buffer {
  if (encoding === 'utf-8') return Buffer.from(text);
  if (encoding.startsWith('utf')) return iconv().encode(text, encoding);
  // What the encoding lacks can only be new text in a JSON string, where an escape works.
  const everyByte = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
  const known = iconv().decode(everyByte, encoding).replaceAll('\ufffd', '');
  const escaped = text.replace(/[\x80-\uffff]/g, (unit) =>
    known.includes(unit) ? unit : asEscapes(unit),
  );
  return iconv().encode(escaped, encoding);
}
