import type { JsonFlag } from './output.ts';

export const PLATFORMS = ['telegram', 'discord', 'slack'] as const;

export interface OnboardFlags extends JsonFlag {
  agent?: string;
  importMcp?: boolean;
  searchKey?: string;
  channel?: (typeof PLATFORMS)[number];
  token?: string;
  appToken?: string;
  apiBase?: string;
  owner?: string[];
  service?: boolean;
  test: boolean;
  yes?: boolean;
}
