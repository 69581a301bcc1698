import {
  type UseInfiniteQueryResult,
  type UseQueryResult,
  useQueryClient,
} from '@tanstack/react-query';
import { Component, type ReactNode } from 'react';
import { messageOf } from '../../../src/base/errors.ts';
import { useSteadyError } from '../lib/query.ts';
import { Icon, type IconName } from './icon.tsx';

export function Empty(props: { icon: IconName; title: string; children?: ReactNode }) {
  return (
    <div className="empty">
      <Icon name={props.icon} />
      <strong>{props.title}</strong>
      {props.children && <p>{props.children}</p>}
    </div>
  );
}

export function Loading() {
  return (
    <div className="loading" role="status" aria-label="Loading">
      <span />
      <span />
      <span />
    </div>
  );
}

export function Problem({ message, children }: { message?: string | null; children?: ReactNode }) {
  if (!message) return null;
  return (
    <div className="callout" data-tone="bad" role="alert">
      <Icon name="alert" />
      <p>{message}</p>
      {children}
    </div>
  );
}

export function Warning({
  tone = 'warning',
  children,
}: {
  tone?: 'warning' | 'bad';
  children: ReactNode;
}) {
  return (
    <div className="callout" data-tone={tone}>
      <Icon name="alert" />
      <p>{children}</p>
    </div>
  );
}

/** A query's data, or what stands in for it while there is none. */
export function Loaded<Data>({
  query,
  children,
}: {
  query: UseQueryResult<Data>;
  children(data: Data): ReactNode;
}) {
  const client = useQueryClient();
  const error = useSteadyError(query);
  // The last good answer outlasts a failure, unless it answered another question.
  if (query.data !== undefined && !(error && query.isPlaceholderData)) return children(query.data);
  if (!error) return <Loading />;
  return (
    <Problem message={error.message}>
      <button type="button" className="button" onClick={() => client.invalidateQueries()}>
        Try again
      </button>
    </Problem>
  );
}

export interface ListedProps<Item> {
  list: UseInfiniteQueryResult<Item[]>;
  empty: ReactNode;
  children(items: Item[]): ReactNode;
}

/** A paged list, with what stands in for it while it loads or is empty, and a button for more. */
export function Listed<Item>({ list, empty, children }: ListedProps<Item>) {
  return (
    <Loaded query={list}>
      {(items) => (
        <>
          {items.length > 0 ? children(items) : empty}
          {list.isFetchNextPageError && <Problem message={list.error.message} />}
          {list.hasNextPage && (
            <div className="show-more">
              <button type="button" className="button" onClick={() => list.fetchNextPage()}>
                Show more
              </button>
            </div>
          )}
        </>
      )}
    </Loaded>
  );
}

/** Keeps a fault in drawing one part from blanking the whole page. */
export class Boundary extends Component<{ children: ReactNode }, { fault?: string }> {
  override state: { fault?: string } = {};

  static getDerivedStateFromError(error: unknown) {
    return { fault: `The console could not show this (${messageOf(error)}). Reload the page.` };
  }

  override render() {
    return this.state.fault ? <Problem message={this.state.fault} /> : this.props.children;
  }
}
