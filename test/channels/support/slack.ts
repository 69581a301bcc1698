import { WebSocketServer } from 'ws';
import { cleanUpLater } from '../../support/scratch.ts';
import { cutAtLines, isPicture, Refusal, Service, unescapeHtml } from './service.ts';

const BOT = 'U0GARYX';
/** Smaller than is asked for, as Slack's may be. */
const PAGE_SIZE = 2;
const EMOJI = { eyes: '👀', ok_hand: '👌' };

export class Slack extends Service {
  platform = 'slack';
  token = 'xoxb-canary-9f3a7c1e5b';
  appToken = 'xapp-canary-4d2b8e6a0c';
  users = { ann: 'U0ANN', bob: 'U0BOB', eve: 'U0EVE' };
  limit = 12_000;
  /** These are sent again on the next connection. */
  unacknowledged = new Map();
  acknowledgements = [];
  /** Whether the app has the scope `im:write`. */
  mayOpenChats = true;
  #history = [];
  #uploads = new Map();
  #socket;
  #lastId = 0;
  #lastEnvelope;

  get config() {
    return { token: this.token, app_token: this.appToken, api_base: `${this.url}/api` };
  }

  get isListening() {
    return Boolean(this.#socket);
  }

  async start() {
    await super.start();
    new WebSocketServer({ server: this.server }).on('connection', (socket) => {
      this.#socket = socket;
      socket.send(JSON.stringify({ type: 'hello' }));
      for (const frame of this.unacknowledged.values()) socket.send(frame);
      socket.on('close', () => {
        if (this.#socket === socket) this.#socket = undefined;
      });
      socket.on('message', (data) => {
        const { envelope_id, payload } = JSON.parse(data);
        this.unacknowledged.delete(envelope_id);
        this.acknowledgements.push(payload?.text);
      });
    });
    cleanUpLater(() => this.disconnect());
    return this;
  }

  nextId() {
    return `${Math.floor(this.clock.now() / 1000)}.${String(++this.#lastId).padStart(6, '0')}`;
  }

  say(user, words, { group, mention, files = [], thread_ts, types, ...fields } = {}) {
    const escaped = words.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
    const channel = group ? 'C0TEAM' : `D${user}`;
    const message = {
      type: 'message',
      user,
      ts: this.nextId(),
      thread_ts,
      text: mention ? `<@${BOT}> ${escaped}` : escaped,
      subtype: files.length > 0 ? 'file_share' : undefined,
      files: files.map(({ name, content, bytes = content.length, url }) => {
        const path = `/files/${this.nextId()}`;
        this.files.set(path, content);
        return { name, size: bytes, url_private: url ?? this.url + path };
      }),
      ...fields,
    };
    this.#history.push({ channel, message });
    for (const type of types ?? (mention ? ['message', 'app_mention'] : ['message'])) {
      this.#send('events_api', { event_id: this.nextId(), event: { ...message, type, channel } });
    }
    const chat = group || thread_ts ? `${channel}/${thread_ts ?? message.ts}` : channel;
    this.said.push({ id: message.ts, chat, message });
    return chat;
  }

  /** Answers an entry of `said` or `posted`, which can be done only in its thread. */
  reply(user, words, { id, chat }, options) {
    const [channel, thread_ts = id] = chat.split('/');
    const parent_user_id = this.#history.find((one) => one.message.ts === thread_ts).message.user;
    const place = { group: channel.startsWith('C'), thread_ts, parent_user_id };
    return this.say(user, words, { ...place, ...options });
  }

  goOn(...args) {
    return this.reply(...args);
  }

  forward(user, text, comment = '') {
    const shared = { is_share: true, author_name: 'Pager', author_id: 'U0PAGER', text };
    return this.say(user, comment, { attachments: [shared] });
  }

  paste(user, text, options) {
    const pieces = cutAtLines(text, 3900);
    return pieces.map((piece, at) => this.say(user, piece, { ...options, mention: !at }))[0];
  }

  sayUnreadable(user) {
    return this.say(user, '', { blocks: [{ type: 'call', call_id: 'R0' }] });
  }

  edit({ chat, message }, words, { mention } = {}) {
    const previous_message = { ...message };
    const text = mention ? `<@${BOT}> ${words}` : words;
    Object.assign(message, { text, edited: { ts: this.nextId() } });
    const change = { type: 'message', subtype: 'message_changed', message, previous_message };
    this.#send('events_api', { event: { ...change, channel: chat.split('/')[0] } });
  }

  press(user, message, label) {
    const { value } = message.buttons.find((button) => button.label === label);
    const [channel, thread_ts] = message.chat.split('/');
    const place = { channel: { id: channel }, message: { ts: message.id, thread_ts } };
    const actions = [{ value, action_ts: this.nextId() }];
    this.#send('interactive', { type: 'block_actions', user: { id: user }, ...place, actions });
  }

  command(user, name, text = '', channel_id = `D${user}`) {
    const from = { trigger_id: this.nextId(), user_id: user, channel_id };
    this.#send('slash_commands', { command: '/garyx', text: `${name} ${text}`.trim(), ...from });
    return channel_id;
  }

  redeliver() {
    this.#send(...this.#lastEnvelope);
  }

  disconnect() {
    this.#socket?.terminate();
    this.#socket = undefined;
  }

  refresh() {
    this.#socket.send(JSON.stringify({ type: 'disconnect', reason: 'refresh_requested' }));
    this.#socket = undefined;
  }

  answer({ url, body, authorization }) {
    const [, kind, name] = url.pathname.split('/');
    if (kind === 'upload') return Buffer.from(`OK ${this.#uploads.get(name).push(body.file)}`);
    const token = name === 'apps.connections.open' ? this.appToken : this.token;
    if (authorization !== `Bearer ${token}`) throw new Refusal('auth', 'invalid_auth');
    if (kind === 'api') return { ok: true, ...this.#call(name, body) };
    if (!this.files.get(url.pathname)) throw new Refusal(404);
    return this.files.get(url.pathname);
  }

  refusal({ kind, message, seconds }) {
    const status = { auth: 200, limit: 429, invalid: 200 }[kind] ?? kind;
    const headers = seconds ? { 'retry-after': String(seconds) } : {};
    return { status, headers, body: { ok: false, error: message.replaceAll(' ', '_') } };
  }

  /** With no socket open, the event is lost. */
  #send(type, payload) {
    this.#lastEnvelope = [type, payload];
    if (!this.#socket) return;
    const envelope_id = this.nextId();
    const frame = JSON.stringify({ type, envelope_id, payload });
    this.unacknowledged.set(envelope_id, frame);
    this.#socket.send(frame);
  }

  #call(method, body) {
    const room = body.channel ?? body.channel_id;
    const chat = body.thread_ts ? `${room}/${body.thread_ts}` : room;
    switch (method) {
      case 'auth.test':
        return { user_id: BOT, user: 'garyx' };
      case 'apps.connections.open':
        return { url: this.url.replace('http', 'ws') };
      case 'chat.postMessage': {
        const message = this.#read(body);
        this.throttle(room, 1, 1000);
        const { id: ts } = this.accept({ chat, ...message });
        const event = {
          type: 'message',
          channel: room,
          user: BOT,
          bot_id: 'B0',
          ts,
          text: body.text,
        };
        this.#history.push({ channel: room, message: { ...event, thread_ts: body.thread_ts } });
        const latest = this.#lastEnvelope;
        this.#send('events_api', { event });
        this.#lastEnvelope = latest;
        return { ts };
      }
      case 'conversations.open':
        if (!this.mayOpenChats) throw new Refusal('invalid', 'missing_scope');
        this.require(/^U\w+$/.test(body.users), 'user_not_found');
        return { channel: { id: `D${body.users}` } };
      case 'reactions.add':
        this.require(body.name in EMOJI, 'invalid_name');
        return this.react(body.timestamp, EMOJI[body.name]);
      case 'users.info':
        if (this.lacks.includes('names')) throw new Refusal('invalid', 'missing_scope');
        return { user: { profile: { display_name: '', real_name: `User ${body.user}` } } };
      case 'chat.update':
        this.require(Buffer.byteLength(body.text) <= 4000, 'msg_too_long');
        this.throttle('updates', 50, 60_000);
        return this.change(body.ts, this.#read(body));
      case 'chat.delete':
        return this.change(body.ts, { deleted: true });
      case 'files.getUploadURLExternal': {
        const file_id = this.nextId();
        this.#uploads.set(file_id, [body.filename]);
        return { file_id, upload_url: `${this.url}/upload/${file_id}` };
      }
      case 'files.completeUploadExternal': {
        const [{ id, title }] = JSON.parse(body.files);
        const [name, { content }] = this.#uploads.get(id);
        const file = { name, content };
        this.accept({ chat, text: title === name ? '' : title, file, isPicture: isPicture(file) });
        return { files: [] };
      }
      case 'conversations.history':
      case 'conversations.replies':
        return this.#page(body);
      default:
        return this.require(false, `no method ${method}`);
    }
  }

  #page({ channel, ts, oldest = '0', latest = '9', cursor = 0 }) {
    if (this.lacks.includes('history')) throw new Refusal('invalid', 'missing_scope');
    this.rationHistory();
    const inChannel = this.#history.filter((one) => one.channel === channel);
    const all = inChannel.map(({ message }) => ({
      ...message,
      reply_count: inChannel.filter((one) => one.message.thread_ts === message.ts).length,
    }));
    const later = all.filter((one) => one.thread_ts === ts && one.ts > oldest && one.ts < latest);
    const messages = ts ? [...all.filter((one) => one.ts === ts), ...later] : later.reverse();
    const end = Number(cursor) + PAGE_SIZE;
    const response_metadata = { next_cursor: end < messages.length ? String(end) : '' };
    return { messages: messages.slice(Number(cursor), end), response_metadata };
  }

  #read(body) {
    const [first, actions] = JSON.parse(body.blocks);
    const isMarkdown = first.type === 'markdown';
    const raw = isMarkdown ? first.text : first.text.text;
    this.require(raw.length <= (isMarkdown ? this.limit : 3000), 'the block is too long');
    this.require(body.text.length <= 4000, 'msg_too_long');

    const prose = isMarkdown ? raw.replace(/```.*?```|`[^`\n]*`/gs, '') : '';
    const pings = [
      ...(`${prose} ${body.text}`.match(/<[!@]\w+/g) ?? []),
      ...(prose.match(/@(here|channel|everyone)/g) ?? []),
    ];
    const buttons = (actions?.elements ?? []).map(({ text, value }) => ({
      label: text.text,
      value,
    }));
    const fits = buttons.every(({ label }) => /^.{1,75}$/s.test(label));
    this.require(fits && buttons.length <= 25, 'invalid_blocks');
    const text = isMarkdown ? unescapeHtml(raw).replaceAll('\u2060', '') : raw;
    return { raw, text, buttons, pings };
  }
}
