import { formatBytes } from '../../../src/base/bytes.ts';
import { ORIGINS } from '../../../src/protocol/origins.ts';
import { formatSpan, formatTime, personName, toolName } from '../lib/format.ts';
import { hrefOf } from '../lib/route.ts';
import { breakable } from '../ui/breakable.tsx';
import { Icon } from '../ui/icon.tsx';
import { Markdown } from '../ui/markdown.tsx';
import { Facts } from '../ui/page.tsx';
import { Warning } from '../ui/states.tsx';
import { CallDetails, gistOf, isShown, Outcome } from './call.tsx';
import { type Call, type EventOf, type Step, stateOf } from './turns.ts';

interface Props {
  step: Step;
  opened: ReadonlySet<number>;
  onToggle(seq: number): void;
}

export function StepView({ step, opened, onToggle }: Props) {
  switch (step.type) {
    case 'run_queued':
      return <Request request={step} />;
    case 'text':
      return (
        <div className="reply">
          <Markdown text={step.text} />
        </div>
      );
    case 'call':
      return (
        <CallRow call={step} isOpen={isShown(step, opened)} onToggle={() => onToggle(step.seq)} />
      );
    case 'notice':
      return <Warning>{step.message}</Warning>;
    case 'followup_scheduled':
      return (
        <p className="remark">
          <Icon name={step.watch ? 'eye' : 'clock'} />
          <span>
            <a href={hrefOf('schedule')}>
              {step.watch ? `Watching ${toolName(step.watch)} until` : 'Follow-up set for'}{' '}
              {formatTime(step.scheduled_for)}
            </a>
            {step.reason && `: ${step.reason}`}
          </span>
        </p>
      );
    case 'followup_cancelled':
      return (
        <p className="remark">
          <Icon name="close" /> A follow-up was {step.cause}
        </p>
      );
  }
}

/** What was asked, without the note that the gateway puts before a scheduled prompt. */
export function promptOf({ origin, prompt }: EventOf<'run_queued'>): string {
  return ORIGINS[origin].hasAsker ? prompt : prompt.replace(/^\[.*?\]\n\n/s, '');
}

export function askerOf(request: EventOf<'run_queued'>): string {
  const { hasAsker, label } = ORIGINS[request.origin];
  return hasAsker ? personName(request) : label;
}

function Request({ request }: { request: EventOf<'run_queued'> }) {
  const prompt = promptOf(request);
  const note = request.prompt.slice(0, request.prompt.length - prompt.length).trim();
  return (
    <div className="request" data-origin={request.origin}>
      <Facts>
        {askerOf(request)}
        <time dateTime={request.at}>{formatTime(request.at)}</time>
      </Facts>
      <div className="bubble">
        {note && <p className="muted small">{note.slice(1, -1)}</p>}
        {prompt && <p className="verbatim">{breakable(prompt)}</p>}
        {request.attachments.map(({ attachment_id, name, bytes, path }) => (
          <span key={attachment_id} className="chip" title={path}>
            <Icon name="clip" />
            <span className="clip">{name}</span>
            <span className="muted">{formatBytes(bytes)}</span>
          </span>
        ))}
      </div>
    </div>
  );
}

function CallRow({ call, isOpen, onToggle }: { call: Call; isOpen: boolean; onToggle(): void }) {
  const state = stateOf(call);
  return (
    <div className="call" data-state={state}>
      <button type="button" aria-expanded={isOpen} onClick={onToggle}>
        <Icon name="forward" />
        <span className="call-name clip mono">{toolName(call.start)}</span>
        <span className="call-gist clip muted">{gistOf(call)}</span>
        {call.end && <span className="call-span muted">{formatSpan(call.end.duration_ms)}</span>}
        <Outcome state={state} />
      </button>
      {isOpen && <CallDetails call={call} />}
    </div>
  );
}
