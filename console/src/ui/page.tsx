import { type ReactNode, useId } from 'react';
import { useTitle } from '../lib/title.ts';

interface Props {
  title: string;
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, summary, actions, children }: Props & { summary: string }) {
  useTitle(title);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so a keyboard must reach it
    <div className="page" tabIndex={0}>
      <div className="page-body">
        <header className="heading">
          <div>
            <h1>{title}</h1>
            <p className="muted">{summary}</p>
          </div>
          {actions}
        </header>
        {children}
      </div>
    </div>
  );
}

export function Section({ title, actions, children }: Props) {
  const id = useId();
  return (
    <section className="section" aria-labelledby={id}>
      <header className="heading">
        <h2 id={id}>{title}</h2>
        {actions}
      </header>
      {children}
    </section>
  );
}

/** A table that scrolls sideways where it does not fit. */
export function Table(props: { label: string; columns: ReactNode[]; children: ReactNode }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so a keyboard must reach it
    <div className="table" tabIndex={0}>
      <table aria-label={props.label}>
        <thead>
          <tr>
            {props.columns.map((column, index) => (
              <th key={index} scope="col">
                {column}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>{props.children}</tbody>
      </table>
    </div>
  );
}

/** Short facts in a line, set apart by dots. Those that are absent leave no gap. */
export function Facts({ children }: { children: ReactNode[] }) {
  return (
    <div className="facts">
      {children.map((fact, index) => fact && <span key={index}>{fact}</span>)}
    </div>
  );
}

export function Stat(props: { label: string; value: ReactNode; note?: ReactNode }) {
  return (
    <div className="stat">
      <dt>{props.label}</dt>
      <dd className="stat-value">{props.value}</dd>
      {props.note && <dd className="muted">{props.note}</dd>}
    </div>
  );
}
