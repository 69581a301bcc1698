import type { ReactNode } from 'react';
import { isObject } from '../../../src/base/json.ts';
import { parseJson, RawJson, stringifyJson } from '../../../src/base/raw-json.ts';
import { oneLine, revealHidden } from '../../../src/base/text.ts';
import { NETWORK } from '../../../src/protocol/tool-names.ts';
import { Answer } from '../approvals/answer.tsx';
import { formatSpan, personName } from '../lib/format.ts';
import { labelOf, toneOf } from '../ui/badge.tsx';
import { Arguments, CodeBlock } from '../ui/code.tsx';
import { Icon, type IconName } from '../ui/icon.tsx';
import { Facts } from '../ui/page.tsx';
import { type Call, stateOf } from './turns.ts';
import './call.css';

const ICONS: Record<string, IconName> = {
  ok: 'check',
  allowed: 'check',
  error: 'alert',
  denied: 'ban',
  waiting: 'clock',
};

export function Outcome({ state }: { state: string }) {
  return (
    <span className="outcome" data-tone={toneOf(state)}>
      {state === 'running' ? <span className="spinner" /> : <Icon name={ICONS[state] ?? 'close'} />}
      {labelOf(state)}
    </span>
  );
}

/** A call's simple arguments on one line, to tell it from its neighbours. */
export function gistOf({ start }: Call): string {
  const given = parseJson(stringifyJson(start.arguments ?? {}));
  const entries = isObject(given) ? Object.entries(given) : [['', given]];
  const words = entries.flatMap(([name, value]) => {
    if (typeof value === 'string') return value;
    const isSimple = typeof value !== 'object' || value instanceof RawJson;
    return isSimple ? `${name} ${value}` : [];
  });
  return revealHidden(oneLine(words.join(' · '), 160));
}

/** Whether a call's details show: those of one that waits for an answer always do. */
export function isShown(call: Call, opened: ReadonlySet<number>): boolean {
  return opened.has(call.seq) || stateOf(call) === 'waiting';
}

export function CallDetails({ call, children }: { call: Call; children?: ReactNode }) {
  const { start, question, answer, end } = call;
  return (
    <div className="call-details stack">
      <div className="call-texts">
        {/* A question's arguments are whole, where a call's may be cut. */}
        {start.server !== NETWORK && <Arguments value={(question ?? start).arguments} />}
        {end && <CodeBlock label="Result" text={end.result || '(empty)'} />}
      </div>
      {question && !answer && <Answer approval={question} />}
      <Facts>
        {`Started at ${new Date(start.at).toLocaleTimeString()}`}
        {start.server === null && "The CLI's own tool"}
        {question && answer && describeAnswer(question.at, answer)}
        {children}
      </Facts>
    </div>
  );
}

function describeAnswer(askedAt: string, answer: NonNullable<Call['answer']>): string {
  const by = answer.answered_by ? ` by ${personName(answer.answered_by)}` : '';
  const wait = formatSpan(Date.parse(answer.at) - Date.parse(askedAt));
  return `Approval ${labelOf(answer.status).toLowerCase()}${by} after ${wait}`;
}
