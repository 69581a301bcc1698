// The tables as Kysely sees them. Times are ISO 8601 in UTC, which sorts as text. Free text is
// always inside JSON: neither database keeps a NUL character in a plain string.

import type { Generated, Kysely } from 'kysely';
import type { StoredFile } from '../core/journal/tables/files.ts';
import type { FollowupKind } from '../core/journal/tables/followups.ts';
import type { DefinedPin } from '../core/journal/tables/pins.ts';
import type { StoredToken } from '../core/journal/tables/tokens.ts';
import { parseRecord } from '../protocol/json/records.ts';
import type { Run, RunStatus } from '../protocol/runs.ts';
import type { Thread } from '../protocol/threads.ts';
import type { UsageTotals } from '../protocol/usage.ts';

export type Engine = 'sqlite' | 'postgres';

type Json = string;

interface Positioned {
  /** Insertion order, and so the cursor for paging. */
  position: Generated<number>;
}

export interface Schema {
  threads: Positioned & {
    thread_id: string;
    title: Json;
    agent_id: string;
    model: string | null;
    effort: string | null;
    workspace_dir: string;
    workspace_kind: Thread['workspace_kind'];
    worktree: Generated<Json>;
    worktree_due: Generated<number>;
    sandboxed: Generated<number>;
    session: Json;
    node_id: string | null;
    followup_chain: number;
    told_to_wait_seq: number;
    stopped_seq: Generated<number>;
    last_seq: number;
    last_run: Generated<Json>;
    /** As a search takes it. */
    folded_title: Generated<string>;
    /** Its place in the order of activity. `updated_at` changes too often to be indexed. */
    activity: number;
    deleted_at: string | null;
    created_at: string;
    updated_at: string;
  };
  runs: Positioned & {
    run_id: string;
    thread_id: string;
    idempotency_key: string | null;
    status: RunStatus;
    origin: Run['origin'];
    agent_id: string | null;
    queued_seq: number;
    request: Json;
    result: Json;
    created_at: string;
    started_at: string | null;
    ended_at: string | null;
  };
  events: {
    thread_id: string;
    seq: number;
    event: Json;
  };
  /** Each message's text, folded for searching. */
  passages: {
    passage_id: Generated<number>;
    /** It holds the names of a message's files, in place of its words. */
    is_of_files: number;
    thread_id: string;
    seq: number;
    text: string;
  };
  /** Counts that would take a scan. */
  totals: {
    name: 'threads';
    total: number;
  };
  tokens: Positioned & StoredToken & { hash: string };
  nodes: {
    node_id: string;
    term: string | null;
    /** 0 while it is down or draining, else 1. */
    holds_threads: number;
    node: Json;
  };
  receipts: {
    key: string;
    request_sha256: string | null;
    reply: Json;
    saved_at: string;
  };
  connections: { connection_id: string; node_id: string | null; connection: Json };
  client_threads: { key: string; thread_id: string };
  pins: Positioned & DefinedPin;
  pin_places: Positioned & { server: string; place: string };
  repeats: {
    key: string;
    subject: string | null;
    folded_until: string;
    repeat: Json;
  };
  files: StoredFile & {
    thread_id: string | null;
    run_id: string | null;
    delivery_id: string | null;
    content: Uint8Array;
  };
  snapshots: Positioned & {
    run_id: string;
    thread_id: string;
    node_id: string | null;
    folder: string;
    taken_at: string;
    before_tree: string;
    after_tree: string;
    is_open: number;
    is_untold: number;
    snapshot: Json;
  };
  followups: Positioned & {
    schedule_id: string;
    thread_id: string;
    run_id: string;
    kind: FollowupKind;
    woken_run_id: string | null;
    scheduled_for: string;
    followup: Json;
    watch_state: Json | null;
    poll_at: string | null;
  };
  tool_calls: Positioned & {
    thread_id: string;
    run_id: string;
    server: string;
    tool: string;
    outcome: string;
    started_at: string;
    call: Json;
  };
  /** Watches' polls that have started, and have no audit row yet. */
  open_calls: {
    call_id: string;
    node_id: string | null;
    call: Json;
  };
  approvals: Positioned & {
    approval_id: string;
    thread_id: string;
    status: string;
    approval: Json;
    /** Its server and tool. Null in a row of format 1 that allows nothing for its thread. */
    tool_key: string | null;
    is_question: number;
  };
  usage: UsageTotals & {
    day: string;
    agent_id: string;
    thread_id: string;
  };
  automations: Positioned & {
    automation_id: string;
    next_run_at: string | null;
    poll_at: string | null;
    automation: Json;
  };
  activity: Positioned & {
    automation_id: string;
    run_id: string | null;
    entry: Json;
  };
  accounts: {
    account: string;
    state: Json;
  };
  chats: {
    account: string;
    chat: string;
    seen: string | null;
    seen_by: string | null;
    moved_to: string | null;
  };
  /** Each message that an entry of the outbox has become. */
  posts: {
    account: string;
    message_id: string;
    room: string;
    delivery_id: string;
  };
  bindings: Positioned & {
    account: string;
    chat: string;
    thread_id: string;
    is_current: 0 | 1;
    creator: string | null;
  };
  pairings: Positioned & {
    account: string;
    sender: string;
    expires_at: string | null;
    pairing: Json;
  };
  inbox: Positioned & {
    account: string;
    message_key: string;
    chat: string;
    received_at: string;
    waiting: Json | null;
  };
  cursors: {
    account: string;
    name: string;
    value: string;
    moved_at: string;
  };
  outbox: Positioned & {
    delivery_id: string;
    account: string;
    room: string;
    thread_id: string | null;
    ref: string | null;
    status: string;
    is_listed: 0 | 1;
    created_at: string;
    outgoing: Json;
    progress: Json;
    content: Json | null;
  };
}

export type Database = Kysely<Schema>;

/** Only this store writes these columns, so what they hold is not checked again. */
export function fromJson<Value>(json: Json): Value {
  return parseRecord(json);
}
