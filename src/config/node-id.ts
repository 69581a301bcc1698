import { hostname } from 'node:os';
import type { Config } from './schema/config.ts';

export function nodeIdOf({ node_id }: Config['gateway']): string {
  return node_id ?? hostname().replace(/[^\w.-]/g, '-');
}
