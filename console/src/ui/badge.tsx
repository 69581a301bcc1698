import type { ReactNode } from 'react';

/** The states that the API names, by tone. Any other is shown plain. */
const TONES = {
  good: /^(ok|completed|ready|allow.*|installed|paired|sent|up)$/,
  bad: /^(error|failed|denied|deny|down)$/,
  warning:
    /^(pending|waiting|ask|needs_login|interrupted|expired|direct|retrying|draining|unknown)$/,
  busy: /^(running|starting|queued|connecting|sending)$/,
};

export function toneOf(state: string): string {
  return Object.entries(TONES).find(([, states]) => states.test(state))?.[0] ?? 'plain';
}

export function labelOf(state: string): string {
  if (state === 'ok') return 'OK';
  return state.replaceAll('_', ' ').replace(/^./, (first) => first.toUpperCase());
}

export function Badge({ state, children }: { state: string; children?: ReactNode }) {
  return (
    <span className="badge" data-tone={toneOf(state)}>
      {children ?? labelOf(state)}
    </span>
  );
}
