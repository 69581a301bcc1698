import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

export const SMALL_AGENT = fileURLToPath(new URL('../providers/small-agent.mjs', import.meta.url));

export const upload = (name, content) => ({ name, data: Buffer.from(content).toString('base64') });

/**
 * Those of `texts` that are in a SQLite database or its log. Another process reads them, since
 * closing the file here would drop the locks of a gateway that runs in this one.
 */
export function tracesIn(database, texts) {
  const { stdout } = spawnSync('cat', [database, `${database}-wal`], { maxBuffer: 2 ** 28 });
  return texts.filter((text) => stdout.includes(text));
}
