import { type CSSProperties, memo, type ReactNode } from 'react';
import { revealHidden } from '../../../src/base/text.ts';
import { NETWORK } from '../../../src/protocol/words/tool-names.ts';
import { formatSpan, percent } from '../lib/format.ts';
import { CallDetails, gistOf, Outcome, type Showing } from '../threads/chat/call.tsx';
import { stateOf } from '../threads/events/turns.ts';
import { labelOf } from '../ui/badge.tsx';
import { Icon } from '../ui/icon.tsx';
import type { Scale } from './scale.ts';
import { type Bar, lengthOf, type Span } from './spans.ts';

interface Props {
  bar: Bar;
  scale: Scale;
  colour: number | string;
  /** The audit names an approval for it, which may be an earlier call's. */
  isApproved: boolean;
  showing: Showing;
  onToggle(seq: number): void;
}

export const CallLane = memo(function CallLane(props: Props) {
  const { bar, scale, colour, isApproved, showing, onToggle } = props;
  const isOpen = showing !== 'closed';
  const { call, wait, work } = bar;
  const { server, tool } = call.start;
  const state = stateOf(call);
  const hasFailed = state === 'error' || state === 'denied';
  const approval = approvalOf(bar, isApproved);
  const isInRightHalf = scale.place(bar.from) > 1 - scale.place(bar.to);
  // A call that was refused never worked, but still gets a mark where it was.
  const refusedAt = wait?.to ?? bar.to;
  const shownWork = work ?? (hasFailed ? { from: refusedAt, to: refusedAt } : undefined);

  return (
    <div className="call-lane" data-colour={colour} data-state={state}>
      <button
        type="button"
        className="lane"
        aria-expanded={isOpen}
        onClick={() => onToggle(call.seq)}
      >
        <span className="lane-name">
          <span className="swatch" />
          <span className="lane-tool mono">
            {server !== null && (
              <span className="muted">
                {server === NETWORK ? 'connect to ' : `${revealHidden(server)}.`}
                <wbr />
              </span>
            )}
            <strong>{revealHidden(tool)}</strong>
          </span>
          <span className="lane-gist clip muted">{gistOf(call)}</span>
        </span>
        <Track scale={scale}>
          {wait && <span className="mark" data-kind="waiting" style={extentOf(wait, scale)} />}
          {shownWork && (
            <span
              className="mark"
              data-kind={hasFailed ? 'failed' : 'working'}
              style={extentOf(shownWork, scale)}
            />
          )}
          {approval && (
            <span
              className="bar-note"
              style={
                isInRightHalf
                  ? { right: insetOfNote(1 - scale.place(bar.from)) }
                  : { left: insetOfNote(scale.place(bar.to)) }
              }
            >
              <Icon name="shield" />
              {approval}
            </span>
          )}
        </Track>
        <span className="lane-span">{work || wait ? formatSpan(lengthOf([bar])) : '–'}</span>
        <span className="lane-outcome">
          <Outcome state={state} />
        </span>
      </button>
      {isOpen && (
        <CallDetails call={call} showing={showing}>
          {`${formatSpan(bar.from)} into the run`}
          {work && call.end && `, and ran for ${formatSpan(lengthOf([work]))}`}
        </CallDetails>
      )}
    </div>
  );
});

/** Where a bar leaves too little room, its note lies over it, and not over the next column. */
function insetOfNote(share: number): string {
  return `min(${percent(share)}, 100% - 9.5rem)`;
}

function approvalOf(
  { call: { question, answer }, wait }: Bar,
  isApproved: boolean,
): string | undefined {
  if (!wait) return isApproved ? 'Allowed earlier, for the thread' : undefined;
  if (!answer) return question?.questions ? 'Needs an answer' : 'Needs approval';
  return `${answer.answers ? 'Answered' : labelOf(answer.status)} after ${formatSpan(lengthOf([wait]))}`;
}

/** A lane's stretch of the chart, with the grid behind its marks. */
export function Track({ scale, children }: { scale: Scale; children: ReactNode }) {
  return (
    <span className="track">
      {scale.ticks.map((time) => (
        <span key={time} className="tick" style={{ left: percent(scale.place(time)) }} />
      ))}
      {scale.folds.map((fold) => (
        <span key={fold.from} className="fold" style={extentOf(fold, scale)} />
      ))}
      {children}
    </span>
  );
}

export function extentOf({ from, to }: Span, { place }: Scale): CSSProperties {
  return { left: percent(place(from)), width: percent(place(to) - place(from)) };
}
