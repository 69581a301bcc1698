// What the store never sees. With the journal's events and the prompt that `submit` queues, this is
// every write of free text.
//
// An automation and a watch are not here. The gateway acts on them later, so they are kept as they
// were given, and a secret in them is hidden only when they are shown or reach an agent.
import { HIDDEN_FROM_AGENT } from '../../base/redactor/markers.ts';
import type { Redactor } from '../../base/redactor/redactor.ts';
import type { Tables } from './store.ts';

export function hidingSecrets(tables: Tables, redactor: Redactor): Tables {
  const { threads, runs, followups, toolCalls, openCalls, automations } = tables;
  const { receipts, accounts, inbox, outbox } = tables;
  /** The same write, of records without their secrets. */
  const hiding =
    <Values extends unknown[], Result>(write: (...values: Values) => Result, marker?: string) =>
    (...values: Values) =>
      write(...redactor.record(values, marker));

  return {
    ...tables,
    threads: { ...threads, insert: hiding(threads.insert), update: hiding(threads.update) },
    runs: {
      ...runs,
      end: (runId, outcome, text, at) => hiding(runs.end)(runId, outcome, redactor.text(text), at),
    },
    followups: {
      ...followups,
      insert: ({ watch, ...rest }, kind) =>
        followups.insert({ ...redactor.record(rest, HIDDEN_FROM_AGENT), watch }, kind),
    },
    toolCalls: { ...toolCalls, insert: hiding(toolCalls.insert) },
    openCalls: { ...openCalls, insert: hiding(openCalls.insert) },
    automations: { ...automations, addActivity: hiding(automations.addActivity) },
    receipts: { ...receipts, save: hiding(receipts.save) },
    accounts: { ...accounts, save: hiding(accounts.save) },
    inbox: { ...inbox, add: hiding(inbox.add, HIDDEN_FROM_AGENT) },
    outbox: { ...outbox, update: hiding(outbox.update) },
  };
}
