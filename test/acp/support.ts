// Each agent is pointed at the scripted model with a made-up key. Telemetry and updates are off,
// and the model is their proxy too, so whatever else they try goes nowhere.
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

export function installed(path: string): string {
  const file = fileURLToPath(new URL(`node_modules/${path}`, import.meta.url));
  if (!existsSync(file)) throw new Error(`${file} is missing. Run \`npm run test:acp\`.`);
  return file;
}

/** Shared between scratch homes, since these agents unpack or compile themselves into it. */
const CACHE = fileURLToPath(new URL('node_modules/.cache', import.meta.url));

export function confined(modelUrl: string) {
  const proxy = { HTTPS_PROXY: modelUrl, HTTP_PROXY: modelUrl, NO_PROXY: '127.0.0.1' };
  return { ...proxy, XDG_CACHE_HOME: CACHE, NODE_COMPILE_CACHE: CACHE };
}

export const PLATFORM = `${process.platform}-${process.arch}`;
export const json = JSON.stringify;
export const tool = (name: string, args: unknown) => `TOOL ${name} ${json(args)}`;
