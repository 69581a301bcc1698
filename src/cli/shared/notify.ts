// Adding a place to `gateway.notify`, as `onboard` and `channels pair` offer to.
import { objectOr } from '../../base/json.ts';
import { setValue } from '../../config/jsonc/edit.ts';
import { valueAt } from '../../config/keys.ts';
import type { NotifyTarget } from '../../config/schema/gateway.ts';
import { applyEdit } from './config-edit.ts';
import { note } from './output.ts';

const KEY = ['gateway', 'notify'];

export const ALERTS = 'failures, limits and approvals that wait';

/** A place that is listed already keeps its settings. */
export async function addNotifyTarget(target: NotifyTarget): Promise<void> {
  await applyEdit((text, root) => {
    const written = valueAt(root, KEY);
    if (!Array.isArray(written)) return setValue(text, KEY, [target]);
    const isListed = written.some((entry) =>
      Object.entries(target).every(([key, value]) => String(objectOr(entry)[key]) === value),
    );
    return isListed ? text : setValue(text, [...KEY, written.length], target);
  });
  const place = target.url ? 'That URL' : `The chat ${target.chat} of ${target.account}`;
  note(`${place} will be told of ${ALERTS}.`);
}
