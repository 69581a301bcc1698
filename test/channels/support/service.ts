// What the three stand-ins share. Each speaks its platform's wire to the real client library, and
// notes in `violations` whatever the platform documents that it would refuse.

import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { systemClock } from '../../../src/base/clock.ts';
import { listening } from '../../support/listening.ts';

/** Timers may fire a little early. */
const SLACK_IN_TIMING_MS = 50;

export class Refusal extends Error {
  /** `kind` is `auth`, `limit`, `invalid` or an HTTP status. */
  constructor(kind, message = '', seconds = 0) {
    super(message);
    Object.assign(this, { kind, seconds });
  }
}

export class Service {
  /** The bot's messages, deleted ones too. `text` is what a person would read. */
  posted = [];
  violations = [];
  /** How many requests came faster than the documented rate. */
  throttled = 0;
  typings = [];
  /** What people wrote, as `{id, chat}` with the platform's own `message`. */
  said = [];
  /** The emoji that the bot has put on each of those, by its id. */
  reactions = {};
  /** What the bot has no right to: `reactions`, `history` or `names`. */
  lacks = [];
  menu = [];
  files = new Map();
  /** Answers every request with this status, in words that repeat the request's credentials. */
  outage = 0;
  /** Refuses every second request for history, so that no reading gets far in one go. */
  rationsHistory = false;
  #historyReads = 0;
  #faults = [];
  #blockedUntil = new Map();
  #recent = new Map();
  #afterAccepting;

  constructor(clock = systemClock) {
    this.clock = clock;
  }

  async start() {
    this.server = createServer((request, response) => this.#serve(request, response));
    this.url = `http://127.0.0.1:${await listening(this.server)}`;
    return this;
  }

  /** The messages that stand in a chat. */
  shown(chat) {
    return this.posted.filter((message) => !message.deleted && (!chat || message.chat === chat));
  }

  /** The same without previews, as text. */
  texts(chat) {
    const final = this.shown(chat).filter(({ text }) => !text.startsWith('⏳'));
    return final.map(({ text }) => text);
  }

  /**
   * Spoils the next post that is no preview. `drop` and `hang` take it and give no answer; a
   * status or `invalid` refuses it.
   */
  failNext(...faults) {
    this.#faults.push(...faults);
  }

  block(room, seconds) {
    this.#blockedUntil.set(room, this.clock.now() + seconds * 1000);
  }

  require(condition, message) {
    if (condition) return;
    this.violations.push(message);
    throw new Refusal('invalid', message);
  }

  /** Allows a room `count` requests in any `windowMs`. */
  throttle(room, count, windowMs) {
    const now = this.clock.now();
    const blockedMs = (this.#blockedUntil.get(room) ?? 0) - now;
    if (blockedMs > 0) {
      this.blockedRequests = (this.blockedRequests ?? 0) + 1;
      throw new Refusal('limit', '', Math.ceil(blockedMs / 1000));
    }
    const key = `${room} ${windowMs}`;
    const times = (this.#recent.get(key) ?? []).filter(
      (time) => now - time < windowMs - SLACK_IN_TIMING_MS,
    );
    if (times.length >= count) {
      this.throttled++;
      throw new Refusal('limit', '', Math.ceil((times[0] + windowMs - now) / 1000));
    }
    this.#recent.set(key, [...times, now]);
  }

  rationHistory() {
    if (this.rationsHistory && this.#historyReads++ % 2 === 1) throw new Refusal('limit', '', 1);
  }

  accept(message) {
    this.require(message.text.isWellFormed(), 'half a character');
    this.require(message.text.trim() || message.file, 'an empty message');
    const fault = message.text.startsWith('⏳') ? undefined : this.#faults.shift();
    if (fault === 'drop' || fault === 'hang') this.#afterAccepting = fault;
    else if (fault) throw new Refusal(fault, 'the bot was blocked');
    const stored = { id: this.nextId(), buttons: [], pings: [], versions: [], ...message };
    this.posted.push(stored);
    return stored;
  }

  react(id, emoji) {
    if (this.lacks.includes('reactions')) throw new Refusal('invalid', 'missing_scope');
    this.require(
      this.said.some((one) => one.id === String(id)),
      'no message to react to',
    );
    this.reactions[id] = emoji;
  }

  find(id) {
    const message = this.shown().find((one) => one.id === String(id));
    if (!message) throw new Refusal('invalid', 'message not found');
    return message;
  }

  change(id, changes) {
    const message = this.find(id);
    message.versions.push(message.text);
    return Object.assign(message, changes);
  }

  async #serve(request, response) {
    const url = new URL(request.url, this.url);
    const body = await parseBody(request);
    const { authorization } = request.headers;
    let reply;
    try {
      if (this.outage) throw new Refusal(this.outage, `no: ${request.url} ${authorization}`);
      const call = { method: request.method, url, body, authorization, response };
      // Not awaited before the fault is read, or another request might take it.
      const result = this.answer(call);
      const fault = this.#afterAccepting;
      this.#afterAccepting = undefined;
      if (fault) return fault === 'drop' && response.destroy();
      reply = { body: await result };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      reply = this.refusal(error);
    }
    const isFile = Buffer.isBuffer(reply.body);
    const type = isFile ? 'application/octet-stream' : 'application/json';
    response.writeHead(reply.status ?? 200, { 'content-type': type, ...reply.headers });
    response.end(isFile ? reply.body : JSON.stringify(reply.body ?? {}));
  }
}

async function parseBody(request) {
  const bytes = await buffer(request);
  const type = request.headers['content-type'] ?? '';
  if (type.includes('json')) return JSON.parse(bytes);
  if (type.includes('urlencoded')) return Object.fromEntries(new URLSearchParams(String(bytes)));
  if (!type.includes('multipart')) return {};

  // Not `Response.formData`, which wants names in quotes, as grammY does not write them.
  const boundary = /boundary=(.+)/.exec(type)[1];
  const parts = bytes.toString('latin1').split(`--${boundary}`).slice(1, -1);
  const fields = parts.map((part) => {
    const [, head, content] = /^(.*?)\r\n\r\n(.*)\r\n$/s.exec(part);
    const [name, filename] = ['name', 'filename'].map(
      (key) => new RegExp(`; ?${key}="?([^";\r]+)`).exec(head)?.[1],
    );
    const value = Buffer.from(content, 'latin1');
    return filename ? ['file', { name: filename, content: value }] : [name, String(value)];
  });
  return Object.fromEntries(fields);
}

export function unescapeHtml(text) {
  const entities = { lt: '<', gt: '>', quot: '"', amp: '&' };
  return text.replace(/&(lt|gt|quot|amp);/g, (_all, name) => entities[name]);
}

/** As an app sends a text that is too long: in pieces, without the line ends between them. */
export function cutAtLines(text, limit) {
  const pieces = text.match(new RegExp(`.{1,${limit}}(\\n|$)`, 'gs'));
  return pieces.map((piece) => piece.trimEnd());
}

/** Discord and Slack show a file in the chat if its name says that it is an image. */
export function isPicture({ name }) {
  return /\.(png|jpe?g|gif|webp)$/.test(name);
}
