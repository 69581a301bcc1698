import { KiB } from '../../base/bytes.ts';
import { stringifyJson } from '../../base/raw-json.ts';

/** The server on which a run's agent finds the two tools that stand for the rest. */
export const ON_DEMAND_SERVER = 'garyx-tools';

/** Under the caps of the editors that have one, and about 25,000 tokens in every request. */
const MOST_TOOLS = 80;
const MOST_BYTES = 100 * KiB;

/** Whether these definitions are too much for a client that sends them all to its model. */
export function isTooMany(tools: readonly object[]): boolean {
  return tools.length > MOST_TOOLS || stringifyJson(tools).length > MOST_BYTES;
}
