import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { locateHome } from '../../src/config/home.ts';
import { LiveConfig } from '../../src/config/live.ts';

const BIN = fileURLToPath(new URL('../../bin.js', import.meta.url));

/** Runs the built CLI with nothing but `env`. */
export function runGaryx(args, env, cwd = env.HOME) {
  return new Promise((done) => {
    execFile(process.execPath, [BIN, ...args], { env, cwd }, (error, stdout, stderr) =>
      done({ code: error?.code ?? 0, stdout, stderr }),
    );
  });
}

/** A HOME that lasts for one test, with `content` (bytes, text or a value) as its garyx.json. */
export function scratchHome(content, variables = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'garyx-config-')));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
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
    garyx: (...args) => runGaryx(args, env),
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
