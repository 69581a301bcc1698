// The part of format 2 that remembers tools' definitions, and serves clients outside any run.
import type { Engine } from '../../schema.ts';

export function brokerStatements(engine: Engine): string[] {
  const position = `position ${engine === 'sqlite' ? 'integer' : 'bigserial'} primary key`;
  return [
    `create table pins (${position}, server text not null, place text not null, tool text not null,
      digest text not null, state text not null, seen_at text not null, earlier text,
      definition text not null)`,
    'create index pins_of_server on pins (server, state, place)',
    `create table pin_places (${position}, server text not null, place text not null)`,
    'create index pin_places_of_server on pin_places (server)',
    'create table connections (connection_id text primary key, node_id text, connection text not null)',
    `create table client_threads (key text primary key,
      thread_id text not null references threads (thread_id) on delete cascade)`,
    'create index client_threads_of_thread on client_threads (thread_id)',
  ];
}
