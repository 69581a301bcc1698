import { keepPreviousData, useQuery } from '@tanstack/react-query';
import type { ChangeEvent } from 'react';
import { formatDay } from '../lib/format.ts';
import { gateway } from '../lib/session.ts';
import { serversQuery } from '../servers/query.ts';
import { labelOf } from '../ui/badge.tsx';
import { Choice, Field, Suggestions } from '../ui/controls.tsx';
import { scheduleOf, type Timing, WEEKDAYS } from './timing.ts';

const KINDS = {
  daily: 'Daily',
  interval: 'Interval',
  cron: 'Cron',
  once: 'Once',
  webhook: 'Webhook',
  watch: 'Watch',
};

interface Props {
  timing: Timing;
  onChange(timing: Timing): void;
}

/** The props that tie a control to one of the timing's texts. */
function binder({ timing, onChange }: Props) {
  return (name: Exclude<keyof Timing, 'kind' | 'weekdays'>) => ({
    value: timing[name],
    onChange: (event: ChangeEvent<{ value: string }>) =>
      onChange({ ...timing, [name]: event.target.value }),
  });
}

export function When(props: Props) {
  const { timing, onChange } = props;
  const { kind } = timing;
  const choose = (chosen: Timing['kind']) => onChange({ ...timing, kind: chosen });
  return (
    <fieldset className="stack">
      <legend>When</legend>
      <div className="kinds">
        <Choice label="Kind of schedule" options={KINDS} value={kind} onChange={choose} />
      </div>
      {kind === 'webhook' ? (
        <Webhook {...props} />
      ) : kind === 'watch' ? (
        <Watch {...props} />
      ) : (
        <Clock {...props} />
      )}
    </fieldset>
  );
}

function Clock(props: Props) {
  const { timing, onChange } = props;
  const { kind, weekdays } = timing;
  const bind = binder(props);
  const toggle = (day: (typeof WEEKDAYS)[number]) => {
    const others = weekdays.filter((one) => one !== day);
    onChange({ ...timing, weekdays: weekdays.includes(day) ? others : [...others, day] });
  };
  return (
    <>
      {kind === 'daily' && (
        <fieldset className="segments weekdays" aria-label="Days">
          {WEEKDAYS.map((day) => (
            <label key={day}>
              <input
                type="checkbox"
                checked={weekdays.includes(day)}
                onChange={() => toggle(day)}
              />
              {labelOf(day)}
            </label>
          ))}
        </fieldset>
      )}
      <div className="side-by-side">
        {kind === 'daily' && (
          <Field label="Time">
            <input type="time" required {...bind('time')} />
          </Field>
        )}
        {kind === 'interval' && (
          <Field label="Hours between runs">
            <input type="number" step="any" min={0} max={100_000} required {...bind('hours')} />
          </Field>
        )}
        {kind === 'cron' && (
          <Field label="Expression">
            <input placeholder="30 8 * * 1-5" maxLength={200} required {...bind('expression')} />
          </Field>
        )}
        {kind === 'once' && (
          <Field label="Date and time">
            <input type="datetime-local" required {...bind('at')} />
          </Field>
        )}
        <Field label="Time zone">
          <input list="zones" required {...bind('timezone')} />
        </Field>
      </div>
      <Suggestions id="zones" values={Intl.supportedValuesOf('timeZone')} />
      <Preview timing={timing} />
    </>
  );
}

/** The gateway works the times out, so they are the ones that it would keep. */
function Preview({ timing }: { timing: Timing }) {
  const { data, error } = useQuery({
    queryKey: ['schedule-preview', timing],
    queryFn: async () =>
      gateway().automations.preview({ schedule: scheduleOf(timing), timezone: timing.timezone }),
    placeholderData: keepPreviousData,
    refetchInterval: false,
  });
  const times = data?.next_times.map((at) => formatDay(at, data.timezone));
  return (
    <p className="callout preview" data-tone={error ? 'warning' : 'plain'} role="status">
      {error?.message ?? (times && `Runs ${times.join('; then ')}.`)}
    </p>
  );
}

function Webhook(props: Props) {
  return (
    <>
      <Field label="Only if the payload has">
        <textarea
          className="mono"
          rows={2}
          placeholder={'action = opened\nissue.title = *crash*'}
          {...binder(props)('conditions')}
        />
      </Field>
      <p className="muted small">
        Optional. Every path must match, and one that is given twice may have either value. You get
        the address and its secret when you save.
      </p>
    </>
  );
}

function Watch(props: Props) {
  const { server } = props.timing;
  const bind = binder(props);
  const { data } = useQuery(serversQuery);
  const servers = data?.mcp_servers ?? [];
  const names = new Set([server, ...servers.map(({ name }) => name)]);
  const tools = servers.find(({ name }) => name === server)?.tools ?? [];
  return (
    <>
      <div className="side-by-side">
        <Field label="Server">
          <select required {...bind('server')}>
            {[...names].map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        </Field>
        <Field label="Read-only tool">
          <input list="tools" required {...bind('tool')} />
        </Field>
        <Field label="Seconds between polls">
          <input type="number" step="any" min={1} max={86_400} required {...bind('seconds')} />
        </Field>
      </div>
      <Suggestions id="tools" values={tools.flatMap((tool) => (tool.read_only ? tool.name : []))} />
      <Field label="Arguments, in JSON">
        <textarea className="mono" rows={2} placeholder="{}" {...bind('json')} />
      </Field>
      <p className="muted small">It runs whenever the tool's result changes.</p>
    </>
  );
}
