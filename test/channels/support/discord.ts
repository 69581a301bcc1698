import { WebSocketServer } from 'ws';
import { cleanUpLater } from '../../support/scratch.ts';
import { Refusal, Service } from './service.ts';

const BOT = { id: '900000000000000001', username: 'garyx', bot: true };
const GUILD_CHANNEL = '800000000000000001';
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
  #lastId = 1_300_000_000_000_000_000n;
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
    return String(++this.#lastId);
  }

  say(user, words, { group, mention, files = [], ...fields } = {}) {
    const message = {
      id: this.nextId(),
      type: 0,
      channel_id: group ? GUILD_CHANNEL : directChannel(user),
      author: { id: user, username: `user${user}` },
      content: mention ? `<@${BOT.id}> ${words}` : words,
      mentions: mention ? [BOT] : [],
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
    return message.channel_id;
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
        return { type: chat === GUILD_CHANNEL ? 0 : 1 };
      case 'GET /channels/:id/messages': {
        const { after, limit } = Object.fromEntries(url.searchParams);
        this.require(limit <= 100, 'too long a page');
        this.rationHistory();
        const later = this.#history.filter((one) => one.channel_id === chat && one.id > after);
        return later.slice(0, limit).reverse();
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
    return { id: this.accept({ chat, nonce, file, ...this.#read(body) }).id };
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
