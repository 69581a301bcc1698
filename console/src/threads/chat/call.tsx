import { type ComponentProps, type ReactNode, useEffect, useRef, useState } from 'react';
import { NETWORK } from '../../../../src/protocol/words/tool-names.ts';
import { Answer } from '../../approvals/answer.tsx';
import { formatSpan, gistOfArguments, personName, plural } from '../../lib/format.ts';
import { useOpened } from '../../lib/opened.ts';
import { Arguments } from '../../ui/arguments.tsx';
import { labelOf, toneOf } from '../../ui/badge.tsx';
import { CodeBlock } from '../../ui/code.tsx';
import { Icon, type IconName } from '../../ui/icon.tsx';
import { Facts } from '../../ui/page.tsx';
import { type Call, isOfClient, stateOf } from '../events/turns.ts';
import './call.css';

/** New buttons ignore the pointer for this long, since a click was aimed at what stood there before. */
const UNREAD_MS = 600;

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

/** What tells a call from its neighbours. */
export function gistOf({ start, question }: Call): string {
  return question?.questions?.[0]?.text ?? gistOfArguments(start.arguments);
}

/** A call is `asked` once it has been shown waiting. Its controls then keep their place. */
export type Showing = 'closed' | 'open' | 'asked';

export function useOpenCalls() {
  const [toggled, toggle] = useOpened();
  const asked = useRef(new Set<number>());
  function showingOf(call: Call): Showing {
    const isWaiting = stateOf(call) === 'waiting';
    if (isWaiting) asked.current.add(call.seq);
    if (!asked.current.has(call.seq)) return toggled.has(call.seq) ? 'open' : 'closed';
    return toggled.has(call.seq) && !isWaiting ? 'closed' : 'asked';
  }
  return { showingOf, toggle };
}

export function CallDetails(props: { call: Call; showing: Showing; children?: ReactNode }) {
  const { start, question, partAnswer, answer, end } = props.call;
  const isAsked = props.showing === 'asked';
  const hasArguments = start.server !== NETWORK && !question?.questions;
  const result = end && (
    <CodeBlock
      label={end.result_length ? 'Result, cut short' : 'Result'}
      text={end.result || '(empty)'}
    />
  );
  return (
    <div className="call-details stack">
      <div className="call-texts">
        {/* A question's arguments are whole, where a call's may be cut. */}
        {hasArguments && <Arguments value={(question ?? start).arguments} />}
        {!isAsked && result}
      </div>
      {question && (isAsked || question.questions) && (
        <GuardedAnswer
          approval={{ ...question, answers: partAnswer?.answers }}
          isOver={Boolean(answer)}
        />
      )}
      {isAsked && result}
      <Facts>
        {`Started at ${new Date(start.at).toLocaleTimeString()}`}
        {start.server === null && "The CLI's own tool"}
        {isOfClient(start) && 'Called by a client of garyx mcp serve'}
        {question && answer && describeAnswer(question.at, answer)}
        {!isAsked && answer?.reason && `Reason: ${answer.reason}`}
        {end?.result_length && `The whole result had ${plural(end.result_length, 'character')}`}
        {props.children}
      </Facts>
    </div>
  );
}

function GuardedAnswer(props: ComponentProps<typeof Answer>) {
  const [isUnread, setUnread] = useState(true);
  useEffect(() => {
    const timer = setTimeout(() => setUnread(false), UNREAD_MS);
    return () => clearTimeout(timer);
  }, []);
  return (
    <div className="asking" data-unread={isUnread}>
      <Answer {...props} />
    </div>
  );
}

function describeAnswer(askedAt: string, answer: NonNullable<Call['answer']>): string {
  const by = answer.answered_by ? ` by ${personName(answer.answered_by)}` : '';
  const wait = formatSpan(Date.parse(answer.at) - Date.parse(askedAt));
  return `${answer.answers ? 'Answered' : labelOf(answer.status)}${by} after ${wait}`;
}
