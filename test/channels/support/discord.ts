import { WebSocketServer } from 'ws';
import { cleanUpLater } from '../../support/scratch.ts';
import { isPicture, Refusal, Service } from './service.ts';

const BOT = { id: '900000000000000001', username: 'garyx', bot: true };
const GUILD_CHANNEL = '800000000000000001';
const EPOCH_MS = 1_420_070_400_000;
const MESSAGE_CONTENT = 1 << 15;

export class Discord extends Service {
  platform = 'discord';
  token = 'canary.discord.9f3a7c1e5b';
  users = { ann: '100000000000000101', bob: '100000000000000102', eve: '100000000000000666' };
  limit = 2000;
  allowsContent = true;
  sessionsLeft = 1000;
  resumes = 0;
  /** What to do with a socket before it opens: `reset` it, or leave it to `hang`. */
  handshake;
  hanging = [];
  callbacks = [];
  roles = [
    { id: '71' },
    { id: '72', tags: { bot_id: '5' } },
    { id: '73', tags: { bot_id: BOT.id } },
  ];
  #history = [];
  /** What it was sent stays with it, to be replayed on a resume. */
  #session;
  heartbeatMs = 41_250;
  /** The sequence number in each heartbeat. A deaf gateway answers none. */
  heartbeats = [];
  isDeaf = false;
  /** The close code with which each attempt to resume is answered. */
  refusesResumeWith;
  #socket;
  #lastId = 0n;
  #lastDispatch;

  get config() {
    return { token: this.token, api_base: `${this.url}/api` };
  }

  get isListening() {
    return Boolean(this.#socket);
  }

  async start() {
    await super.start();
    const sockets = new WebSocketServer({
      server: this.server,
      verifyClient: ({ req }, accept) => {
        if (this.handshake === 'reset') req.socket.destroy();
        else if (this.handshake === 'hang') this.hanging.push(req.socket);
        else accept(true);
      },
    });
    sockets.on('connection', (socket, { url }) => this.#greet(socket, url));
    cleanUpLater(() => this.disconnect());
    return this;
  }

  nextId() {
    return String((BigInt(this.clock.now() - EPOCH_MS) << 22n) + ++this.#lastId);
  }

  say(user, words, { group, mention, files = [], ...fields } = {}) {
    const message = {
      id: this.nextId(),
      type: 0,
      channel_id: group ? GUILD_CHANNEL : directChannel(user),
      author: { id: user, username: `user${user}` },
      content: mention ? `<@${BOT.id}> ${words}` : words,
      mentions: mention ? [BOT] : [],
      mention_roles: [...words.matchAll(/<@&(\d+)>/g)].map(([, id]) => id),
      attachments: files.map(({ name, content, bytes = content.length }) => {
        const path = `/cdn/${this.nextId()}`;
        this.files.set(path, content);
        return { filename: name, size: bytes, url: this.url + path };
      }),
      ...fields,
    };
    this.#history.push(message);
    // Only the event says which guild it is in.
    this.#dispatch('MESSAGE_CREATE', { ...message, ...(group && { guild_id: '1' }) });
    this.said.push({ id: message.id, chat: message.channel_id, message, group });
    return message.channel_id;
  }

  /** Answers an entry of `said` or `posted`. */
  reply(user, words, { id, chat }, options) {
    const referenced_message = this.#history.find((one) => one.id === id);
    const place = { group: chat !== directChannel(user), channel_id: chat };
    return this.say(user, words, { ...place, type: 19, referenced_message, ...options });
  }

  /** Writes on in the discussion that an entry of `said` is part of. */
  goOn(user, words, { chat }, options) {
    return this.say(user, words, { group: true, channel_id: chat, ...options });
  }

  /** Gives the thread's id, which is the message's. */
  startThread({ id }) {
    const referenced_message = this.#history.find((one) => one.id === id);
    const starter = {
      id: this.nextId(),
      type: 21,
      channel_id: id,
      content: '',
      referenced_message,
    };
    this.#history.push({ ...starter, author: referenced_message.author });
    return id;
  }

  /** A comment is a message of its own, which comes second. */
  forward(user, content, comment) {
    const chat = this.say(user, '', { message_snapshots: [{ message: { content } }] });
    return comment ? this.say(user, comment) : chat;
  }

  sayUnreadable(user) {
    return this.say(user, '', { activity: { type: 3 } });
  }

  edit({ message, group }, words, { mention } = {}) {
    Object.assign(message, {
      content: mention ? `<@${BOT.id}> ${words}` : words,
      mentions: mention ? [BOT] : [],
      edited_timestamp: new Date(this.clock.now()).toISOString(),
    });
    this.#dispatch('MESSAGE_UPDATE', { ...message, ...(group && { guild_id: '1' }) });
  }

  press(user, message, label) {
    const { value } = message.buttons.find((button) => button.label === label);
    this.#interact(user, message.chat, 3, { custom_id: value });
  }

  command(user, name, text) {
    const options = text && [{ name: 'text', type: 3, value: text }];
    this.#interact(user, directChannel(user), 2, { name, options });
    return directChannel(user);
  }

  redeliver() {
    this.#dispatch(...this.#lastDispatch);
  }

  disconnect() {
    this.#socket?.terminate();
    this.#socket = undefined;
  }

  /** As after a long absence: nothing will be replayed. */
  lapse() {
    this.#session = undefined;
  }

  answer({ method, url, body, authorization }) {
    if (url.pathname.startsWith('/cdn/')) {
      this.require(!authorization, 'the token was sent to the CDN');
      if (!this.files.get(url.pathname)) throw new Refusal(404);
      return this.files.get(url.pathname);
    }
    const path = decodeURIComponent(url.pathname).replace('/api/v10', '');
    if (path.endsWith('/callback')) return this.callbacks.push(body);
    if (authorization !== `Bot ${this.token}`) throw new Refusal('auth', '401: Unauthorized');

    const [chat, id] = path.match(/\d+/g) ?? [];
    const emoji = /\/reactions\/(\p{Extended_Pictographic})\/@me$/u.exec(path)?.[1];
    if (emoji && method === 'PUT') return this.react(id, emoji);
    switch (`${method} ${path.replace(/\d+/g, ':id')}`) {
      case 'GET /users/@me':
      case 'GET /applications/@me':
        return BOT;
      case 'GET /gateway/bot': {
        const limit = { total: 1000, remaining: this.sessionsLeft, reset_after: 3_600_000 };
        return { url: this.url.replace('http', 'ws'), shards: 1, session_start_limit: limit };
      }
      case 'PUT /applications/:id/commands':
        for (const { name, description } of body.flatMap((one) => [one, ...one.options])) {
          this.require(/^[\w-]{1,32}$/.test(name) && /^.{1,100}$/.test(description), name);
        }
        this.menu = body.map(({ name }) => name);
        return body;
      case 'POST /users/@me/channels':
        this.require(/^\d+$/.test(body.recipient_id), 'no recipient');
        return { id: directChannel(body.recipient_id), type: 1 };
      case 'GET /channels/:id':
        return chat === GUILD_CHANNEL ? { type: 0, guild_id: '1' } : { type: 1 };
      case 'GET /guilds/:id/roles':
        return this.roles;
      case 'GET /channels/:id/messages': {
        const { after, before, limit } = Object.fromEntries(url.searchParams);
        this.require(limit <= 100, 'too long a page');
        this.rationHistory();
        this.require(!after !== !before, 'before and after exclude each other');
        if (this.lacks.includes('history')) throw new Refusal(403, 'Missing Access');
        const all = this.#history.filter((one) => one.channel_id === chat);
        if (before)
          return all
            .filter(({ id }) => id < before)
            .slice(-limit)
            .reverse();
        return all
          .filter(({ id }) => id > after)
          .slice(0, limit)
          .reverse();
      }
      case 'POST /channels/:id/messages':
        return this.#post(chat, body.file ? { ...JSON.parse(body.payload_json), ...body } : body);
      case 'PATCH /channels/:id/messages/:id':
        this.throttle(chat, 5, 5000);
        return this.change(id, this.#read(body));
      case 'DELETE /channels/:id/messages/:id':
        return this.change(id, { deleted: true });
      case 'POST /channels/:id/typing':
        return this.typings.push(chat);
      default:
        return this.require(false, `no route ${method} ${path}`);
    }
  }

  refusal({ kind, message, seconds }) {
    const status = { auth: 401, limit: 429, invalid: 400 }[kind] ?? kind;
    const headers = seconds ? { 'retry-after': String(seconds) } : {};
    return { status, headers, body: { code: 0, message } };
  }

  #post(chat, body) {
    const { nonce, enforce_nonce, file } = body;
    this.require(!nonce || nonce.length <= 25, 'too long a nonce');
    const first = enforce_nonce && this.posted.find((message) => message.nonce === nonce);
    if (first) return { id: first.id };
    this.throttle(chat, 5, 5000);
    if (file?.content.length > 10 * 2 ** 20) throw new Refusal(413, 'Request entity too large');
    const attached = file && { file, isPicture: isPicture(file) };
    const { id } = this.accept({ chat, nonce, ...attached, ...this.#read(body) });
    this.#history.push({ id, type: 0, channel_id: chat, author: BOT, content: body.content });
    return { id };
  }

  #read({ content: raw = '', components = [], allowed_mentions }) {
    this.require(raw.length <= this.limit, 'content is too long');
    this.require(components.length <= 5, 'too many rows');
    const buttons = components.flatMap((row) => {
      this.require(row.components.length <= 5, 'too many buttons in a row');
      for (const { label, custom_id } of row.components) {
        this.require(/^.{1,80}$/s.test(label) && custom_id.length <= 100, 'a bad button');
      }
      return row.components.map(({ label, custom_id }) => ({ label, value: custom_id }));
    });
    const isSilenced = allowed_mentions?.parse?.length === 0;
    const pings = isSilenced ? [] : (raw.match(/@everyone|@here|<@[&!]?\d+>/g) ?? []);
    return { raw, text: raw.replace(/\\([^\w\s]|_)/g, '$1'), buttons, pings };
  }

  #interact(user, chat, type, data) {
    const person = { id: user, username: `user${user}` };
    const who =
      chat === GUILD_CHANNEL ? { guild_id: '1', member: { user: person } } : { user: person };
    const interaction = { id: this.nextId(), token: 'reply', type, channel: { id: chat }, data };
    this.#dispatch('INTERACTION_CREATE', { ...interaction, ...who });
  }

  #dispatch(t, d) {
    this.#lastDispatch = [t, d];
    if (!this.#session) return;
    const frame = JSON.stringify({ op: 0, t, d, s: this.#session.frames.length + 1 });
    this.#session.frames.push(frame);
    this.#socket?.send(frame);
  }

  askToReconnect() {
    this.#socket.send(JSON.stringify({ op: 7, d: null }));
  }

  askForHeartbeat() {
    this.#socket.send(JSON.stringify({ op: 1, d: null }));
  }

  closeWith(code) {
    this.#socket.close(code);
  }

  #greet(socket, address) {
    const [path, query] = address.split('?');
    this.require(query === 'v=10&encoding=json', `a socket was opened with ?${query}`);
    const send = (frame) => socket.send(JSON.stringify(frame));
    send({ op: 10, d: { heartbeat_interval: this.heartbeatMs } });
    socket.on('close', (code) => {
      if (this.#socket !== socket) return;
      this.#socket = undefined;
      if (code === 1000 || code === 1001) this.lapse();
    });
    socket.on('message', (data) => {
      const { op, d } = JSON.parse(data);
      if (op === 1) {
        this.heartbeats.push(d);
        return this.isDeaf || send({ op: 11 });
      }
      if (d.token !== this.token) return socket.close(4004);
      this.require((op === 6) === (path === '/resume'), `opcode ${op} was sent to ${path}`);
      if (op === 6) {
        if (this.refusesResumeWith) return socket.close(this.refusesResumeWith);
        if (d.session_id !== this.#session?.id) return send({ op: 9, d: false });
        this.resumes++;
        this.#socket = socket;
        for (const frame of this.#session.frames.slice(d.seq)) socket.send(frame);
        return this.#dispatch('RESUMED', {});
      }
      if (d.intents & MESSAGE_CONTENT && !this.allowsContent) return socket.close(4014);
      this.sessionsLeft--;
      this.#socket = socket;
      this.#session = { id: this.nextId(), frames: [] };
      const resume_gateway_url = `${this.url.replace('http', 'ws')}/resume`;
      this.#dispatch('READY', { session_id: this.#session.id, resume_gateway_url, user: BOT });
    });
  }
}

function directChannel(user) {
  return `2${user.slice(1)}`;
}
