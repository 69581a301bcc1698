export const CHAT_STATEMENTS = [
  `create table chats (account text not null, chat text not null, seen text, seen_by text,
    moved_to text, primary key (account, chat))`,
  `create table posts (account text not null, message_id text not null, room text not null,
    delivery_id text not null references outbox (delivery_id) on delete cascade,
    primary key (account, message_id, room))`,
  'create index posts_of_delivery on posts (delivery_id)',
];
