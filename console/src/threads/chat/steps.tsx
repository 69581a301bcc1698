import type { ReactNode } from 'react';
import { revealHidden } from '../../../../src/base/text.ts';
import { ORIGINS } from '../../../../src/protocol/origins.ts';
import { replaceReferences } from '../../../../src/protocol/replies/references.ts';
import { formatSpan, formatTime, personName, plural, toolName } from '../../lib/format.ts';
import { automationHref, changesHref, hrefOf } from '../../lib/route.ts';
import { breakable } from '../../ui/breakable.tsx';
import { Icon, type IconName } from '../../ui/icon.tsx';
import { Markdown } from '../../ui/markdown/markdown.tsx';
import { Facts } from '../../ui/page.tsx';
import { Warning } from '../../ui/states.tsx';
import { type Call, type EventOf, type Step, stateOf, type Turn } from '../events/turns.ts';
import { CallDetails, gistOf, Outcome, type Showing } from './call.tsx';
import { SharedFile } from './file.tsx';

interface Props {
  step: Step;
  turn: Turn;
  showingOf(call: Call): Showing;
  onToggle(seq: number): void;
}

export function StepView({ step, turn, showingOf, onToggle }: Props) {
  switch (step.type) {
    case 'run_queued':
      return <Request request={step} hasJoined={step !== turn.request} />;
    case 'text':
      return (
        <div className="reply">
          <Markdown text={withoutAttached(step.text, turn)} />
        </div>
      );
    case 'call':
      return <CallRow call={step} showing={showingOf(step)} onToggle={() => onToggle(step.seq)} />;
    case 'notice':
      if (step.code === 'client_connected')
        return <Remark icon="server">{step.message.replaceAll('`', '')}</Remark>;
      return <Warning>{step.message}</Warning>;
    case 'file':
      return <SharedFile threadId={step.thread_id} id={step.file_id} file={step} />;
    case 'run_undone':
    case 'run_redone':
      return (
        <Remark icon="undo">
          {personName(step.by)} {step.type === 'run_undone' ? 'undid' : 'put back'}{' '}
          <a href={changesHref({ ...step, run_id: step.run_id ?? '' })}>a run's changes</a>
        </Remark>
      );
    case 'allowance_revoked':
      return (
        <Remark icon="shield">
          {personName(step.revoked_by)} took back the allowance for {toolName(step)}
        </Remark>
      );
    case 'followup_scheduled':
      return (
        <Remark icon={step.watch ? 'eye' : 'clock'}>
          <a href={hrefOf('schedule')}>
            {step.watch ? `Watching ${toolName(step.watch)} until` : 'Follow-up set for'}{' '}
            {formatTime(step.scheduled_for)}
          </a>
          {step.reason && `: ${step.reason}`}
        </Remark>
      );
    case 'followup_cancelled':
      return <Remark icon="close">A follow-up was {step.cause}</Remark>;
  }
}

function Remark({ icon, children }: { icon: IconName; children: ReactNode }) {
  return (
    <p className="remark">
      <Icon name={icon} />
      <span>{children}</span>
    </p>
  );
}

/** A file that the reply attached is shown below it, so its path need not be. */
export function withoutAttached(text: string, { end }: Turn): string {
  const files = end?.files;
  if (!files) return text;
  return replaceReferences(text, ({ path, caption }, standsAlone) => {
    const file = files.find((one) => one.path === path);
    return file && (standsAlone ? '' : caption || file.name);
  });
}

/** What was asked, without the note that the gateway puts before a scheduled prompt. */
export function promptOf({ origin, prompt }: EventOf<'run_queued'>): string {
  return ORIGINS[origin].hasAsker ? prompt : prompt.replace(/^\[.*?\]\n\n/s, '');
}

/** Who or what started a run. An automation leads to its form. */
export function Asker({ request }: { request: EventOf<'run_queued'> }) {
  const { hasAsker, label } = ORIGINS[request.origin];
  const name = hasAsker ? personName(request) : label;
  return request.automation_id ? <a href={automationHref(request.automation_id)}>{name}</a> : name;
}

function Request({ request, hasJoined }: { request: EventOf<'run_queued'>; hasJoined: boolean }) {
  const { quotes = [], speaker } = request.context ?? {};
  const asker = <Asker request={request} />;
  const prompt = promptOf(request);
  const note = request.prompt.slice(0, request.prompt.length - prompt.length).trim();
  return (
    <div className="request" data-origin={request.origin}>
      <Facts>
        {speaker ? (
          <>
            {revealHidden(speaker)} ({asker})
          </>
        ) : (
          asker
        )}
        <time dateTime={request.at}>{formatTime(request.at)}</time>
        {hasJoined && 'Joined the running turn'}
      </Facts>
      <div className="bubble">
        {note && <p className="muted small">{note.slice(1, -1)}</p>}
        {quotes.length > 0 && (
          <details>
            <summary>{plural(quotes.length, 'quoted message')}</summary>
            {quotes.map(({ author, text }, index) => (
              <blockquote key={index} className="verbatim small">
                {author && <strong>{revealHidden(author)}: </strong>}
                {breakable(text)}
              </blockquote>
            ))}
          </details>
        )}
        {prompt && <p className="verbatim">{breakable(prompt)}</p>}
        {request.attachments.map((file) => (
          <SharedFile
            key={file.attachment_id}
            threadId={request.thread_id}
            id={file.attachment_id}
            file={file}
          />
        ))}
      </div>
    </div>
  );
}

function CallRow({ call, showing, onToggle }: { call: Call; showing: Showing; onToggle(): void }) {
  const isOpen = showing !== 'closed';
  const state = stateOf(call);
  return (
    <div className="call" data-state={state}>
      <button type="button" aria-expanded={isOpen} onClick={onToggle}>
        <Icon name="forward" />
        <span className="call-name mono">{toolName(call.start)}</span>
        <span className="call-gist clip muted">{gistOf(call)}</span>
        {call.end && state !== 'denied' && (
          <span className="call-span muted">{formatSpan(call.end.duration_ms)}</span>
        )}
        <Outcome state={state} />
      </button>
      {isOpen && <CallDetails call={call} showing={showing} />}
    </div>
  );
}
