import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { type Environment, type Home, locateHome } from './home.ts';
import { loadConfig } from './load.ts';
import type { Config } from './schema.ts';

export function adminToken(home: Home, config: Config): string {
  if (config.gateway.auth_token) return config.gateway.auth_token;
  if (!existsSync(home.adminToken)) {
    mkdirSync(home.root, { recursive: true, mode: 0o700 });
    writeFileSync(home.adminToken, `${randomBytes(32).toString('base64url')}\n`, { mode: 0o600 });
  }
  return readFileSync(home.adminToken, 'utf8').trim();
}

export function publishAddress(home: Home, url: string): () => void {
  mkdirSync(dirname(home.address), { recursive: true, mode: 0o700 });
  writeFileSync(home.address, JSON.stringify({ url, pid: process.pid }), { mode: 0o600 });
  return () => rmSync(home.address, { force: true });
}

export function locateGateway(env: Environment): { url: string; token: string } {
  const home = locateHome(env);
  const { config } = loadConfig(home.config, env);
  const url = existsSync(home.address)
    ? JSON.parse(readFileSync(home.address, 'utf8')).url
    : `http://${config.gateway.host}:${config.gateway.port}`;
  return { url, token: adminToken(home, config) };
}
