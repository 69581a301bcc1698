import { formatDuration } from '../../../src/base/text.ts';
import { useNow } from '../lib/clock.ts';

export function Countdown({ to }: { to: string }) {
  const left = Date.parse(to) - useNow(1000);
  return <Moment at={to} text={left < 500 ? 'now' : `in ${formatDuration(left)}`} />;
}

export function Ago({ at }: { at: string }) {
  const age = useNow(30_000) - Date.parse(at);
  const largestUnit = formatDuration(age).split(' ', 2).join(' ');
  return <Moment at={at} text={age < 60_000 ? 'just now' : `${largestUnit} ago`} />;
}

function Moment({ at, text }: { at: string; text: string }) {
  return (
    <time dateTime={at} title={new Date(at).toLocaleString()}>
      {text}
    </time>
  );
}
