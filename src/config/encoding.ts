import { isUtf8 } from 'node:buffer';

/** A file's text, and the way to save an edited text just as the file was saved. */
export interface Decoded {
  text: string;
  encode(text: string): Buffer;
}

interface Codec {
  decode(bytes: Buffer): string;
  encode(text: string): Buffer;
}

const BOM = '\ufeff';

const utf8: Codec = {
  decode: (bytes) => bytes.toString(),
  encode: (text) => Buffer.from(text),
};

const utf16: Codec = {
  decode: (bytes) => bytes.toString('utf16le'),
  encode: (text) => Buffer.from(text, 'utf16le'),
};

const utf32: Codec = {
  decode(bytes) {
    let text = '';
    for (let at = 0; at + 4 <= bytes.length; at += 4) {
      const point = bytes.readUInt32LE(at);
      text += point > 0x10ffff ? '\ufffd' : String.fromCodePoint(point);
    }
    return text;
  },
  encode(text) {
    const characters = [...text];
    const bytes = Buffer.alloc(characters.length * 4);
    for (const [index, character] of characters.entries()) {
      bytes.writeUInt32LE(character.codePointAt(0) ?? 0, index * 4);
    }
    return bytes;
  },
};

function bigEndian(codec: Codec, width: 2 | 4): Codec {
  const swap = (bytes: Buffer) => {
    const units = Buffer.from(bytes.subarray(0, bytes.length - (bytes.length % width)));
    return width === 2 ? units.swap16() : units.swap32();
  };
  return {
    decode: (bytes) => codec.decode(swap(bytes)),
    encode: (text) => swap(codec.encode(text)),
  };
}

/** Bytes 0x80 to 0x9f. TextDecoder reads them as Latin-1 in some releases of Node. */
const WINDOWS_1252 = '€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ';

const windows1252: Codec = {
  decode: (bytes) =>
    bytes
      .toString('latin1')
      .replace(/[\x80-\x9f]/g, (byte) => WINDOWS_1252.charAt(byte.charCodeAt(0) - 0x80)),
  encode(text) {
    const latin1 = text.replace(/[\x80-\x9f\u0100-\uffff]/g, (character) => {
      const index = WINDOWS_1252.indexOf(character);
      // What the encoding lacks can only be new text in a JSON string, where an escape works.
      return index >= 0
        ? String.fromCharCode(0x80 + index)
        : `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
    });
    return Buffer.from(latin1, 'latin1');
  },
};

/** By the byte-order mark or, since the file starts with ASCII, by where the zero bytes fall. */
function detect(bytes: Buffer): Codec {
  const start = bytes.toString('hex', 0, 4);
  if (/^(fffe|..00)0000/.test(start)) return utf32;
  if (/^0000(feff|00..)/.test(start)) return bigEndian(utf32, 4);
  if (/^(fffe|..00)/.test(start)) return utf16;
  if (/^(feff|00..)/.test(start)) return bigEndian(utf16, 2);
  return start.startsWith('efbbbf') || isUtf8(bytes) ? utf8 : windows1252;
}

export function decode(bytes: Buffer): Decoded {
  const codec = detect(bytes);
  const whole = codec.decode(bytes);
  const mark = whole.startsWith(BOM) ? BOM : '';
  return { text: whole.slice(mark.length), encode: (text) => codec.encode(mark + text) };
}
