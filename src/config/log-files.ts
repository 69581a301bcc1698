import { join } from 'node:path';

export function logFiles(folder: string) {
  const current = join(folder, 'gateway.log');
  return {
    current,
    /** Newest first. */
    older: [1, 2, 3, 4].map((age) => `${current}.${age}`),
    /** What the gateway prints under launchd, which has no journal. */
    service: join(folder, 'service.log'),
  };
}
