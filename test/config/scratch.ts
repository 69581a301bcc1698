import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { locateHome } from '../../src/config/home.ts';
import { LiveConfig } from '../../src/config/live.ts';
import { runCli } from '../cli/harness.ts';
import { scratchDir } from '../support/scratch.ts';

/** A HOME that lasts for one test, with `content` (bytes, text or a value) as its garyx.json. */
export function scratchHome(content, variables = {}) {
  const folder = scratchDir();
  const env = { HOME: folder, ...variables };
  const home = locateHome(env);

  const write = (file, data) => {
    const path = resolve(folder, file);
    const isRaw = typeof data === 'string' || Buffer.isBuffer(data);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, isRaw ? data : JSON.stringify(data, null, 2));
    return path;
  };
  if (content !== undefined) write(home.config, content);

  return {
    folder,
    env,
    home,
    write,
    read: () => readFileSync(home.config, 'utf8'),
    load: () => new LiveConfig(home, env),
    garyx: (...args) => runCli(env, args, { cwd: folder }),
  };
}

export const load = (content, variables) => scratchHome(content, variables).load();

const utf32 = (text) => Buffer.from(Uint32Array.from(text, (one) => one.codePointAt(0)).buffer);

export const UNICODE_ENCODINGS = {
  'UTF-8': (text) => Buffer.from(text),
  'UTF-16LE': (text) => Buffer.from(text, 'utf16le'),
  'UTF-16BE': (text) => Buffer.from(text, 'utf16le').swap16(),
  'UTF-32LE': utf32,
  'UTF-32BE': (text) => utf32(text).swap32(),
};
