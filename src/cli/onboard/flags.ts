import type { Platform } from '../../protocol/platforms.ts';
import type { JsonFlag } from '../shared/output.ts';

export interface OnboardFlags extends JsonFlag {
  agent?: string;
  sandbox?: boolean;
  importMcp?: boolean;
  searchKey?: string;
  channel?: Platform;
  token?: string;
  appToken?: string;
  apiBase?: string;
  owner?: string[];
  notify?: string | true;
  service?: boolean;
  test: boolean;
  yes?: boolean;
}
