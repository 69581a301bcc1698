import { EventEmitter, once } from 'node:events';
import { cutAtLines, Refusal, Service, unescapeHtml } from './service.ts';

const BOT = { id: 7000, is_bot: true, first_name: 'Garyx', username: 'garyx_bot' };
/** Some of the few that a bot may use. */
const REACTIONS = ['👍', '👌', '👀', '✍', '🫡'];
const TAG = /<(\/?)(b|i|s|code|pre|blockquote|a)(?: (?:href|class)="([^"<>]*)")?>/g;

export class Telegram extends Service {
  platform = 'telegram';
  token = '7000:canary-telegram-9f3a7c1e5b';
  users = { ann: '101', bob: '102', eve: '666' };
  limit = 4096;
  /** Updates stay until a poll's offset passes them. */
  unconfirmed = [];
  polls = [];
  overlappingPolls = 0;
  conflicts = 0;
  toasts = [];
  holdsFiles = false;
  /** By a group's id, that of the supergroup which it has become. */
  migrated = {};
  #news = new EventEmitter();
  #openPolls = 0;
  #lastId = 0;
  #lastUpdate;
  nextUpdateId = 500;

  get config() {
    return { token: this.token, api_base: this.url };
  }

  get isListening() {
    return this.#openPolls > 0;
  }

  nextId() {
    return String(++this.#lastId);
  }

  /** Gives the chat in which the answer is due. */
  say(user, words, { group, mention, files = [], topic, ...fields } = {}) {
    const written = mention ? `@${BOT.username} ${words}` : words;
    const entities = entitiesIn(written);
    const chat = group ? { id: -100, type: 'supergroup' } : { id: Number(user), type: 'private' };
    const common = {
      chat,
      date: Math.floor(this.clock.now() / 1000),
      from: { id: Number(user), is_bot: false, first_name: `User ${user}` },
      ...(topic && { is_topic_message: true, message_thread_id: topic }),
      ...(files.length > 1 && { media_group_id: this.nextId() }),
      ...fields,
    };
    const contents = files.map((file, index) => ({
      ...this.#attach(file),
      ...(index === 0 && written && { caption: written, caption_entities: entities }),
    }));
    const place = topic ? `${common.chat.id}/${topic}` : String(common.chat.id);
    const textual = written ? { text: written, entities } : {};
    for (const content of files.length > 0 ? contents : [textual]) {
      const id = this.nextId();
      const message = { message_id: Number(id), ...common, ...content };
      this.said.push({ id, chat: place, message });
      this.#push({ message });
    }
    return place;
  }

  /** Answers an entry of `said` or `posted`. */
  reply(user, words, { id, chat, text, message }, options) {
    const reply_to_message = message ?? { message_id: Number(id), from: BOT, text };
    return this.say(user, words, { group: chat < 0, reply_to_message, ...options });
  }

  /** Writes on in the discussion that an entry of `said` is part of. */
  goOn(user, words, _said, options) {
    return this.say(user, words, { group: true, ...options });
  }

  /** A comment is a message of its own, which comes first. */
  forward(user, text, comment) {
    if (comment) this.say(user, comment);
    const sender_user = { id: 555, first_name: 'Pager' };
    return this.say(user, text, { forward_origin: { type: 'user', sender_user } });
  }

  paste(user, text, options) {
    const pieces = cutAtLines(text, this.limit - 20);
    return pieces.map((piece, at) => this.say(user, piece, { ...options, mention: !at }))[0];
  }

  sayUnreadable(user) {
    return this.say(user, '', { story: { id: 1 } });
  }

  edit({ message }, words, { mention } = {}) {
    const text = mention ? `@${BOT.username} ${words}` : words;
    const edit_date = Number(this.nextId()) + message.date;
    this.#push({ edited_message: { ...message, text, entities: entitiesIn(text), edit_date } });
  }

  press(user, message, label, chatId = Number(message.chat)) {
    const { value } = message.buttons.find((button) => button.label === label);
    const chat = { id: chatId, type: chatId > 0 ? 'private' : 'supergroup' };
    const from = { id: Number(user), first_name: 'User' };
    this.#push({ callback_query: { id: this.nextId(), from, message: { chat }, data: value } });
  }

  redeliver() {
    this.unconfirmed.push({ ...this.#lastUpdate, update_id: this.nextUpdateId++ });
    this.#news.emit('news');
  }

  answer({ url, body, response }) {
    const [, isFile, token, method] = /^(\/file)?\/bot([^/]+)\/(.+)$/.exec(url.pathname);
    if (token !== this.token) throw new Refusal('auth', 'Unauthorized');
    if (isFile) return this.holdsFiles ? once(response, 'close') : this.files.get(method);
    if (method === 'getUpdates') return this.#poll(body, response);
    return { ok: true, result: this.#call(method, body) ?? true };
  }

  refusal({ kind, message, seconds, parameters = seconds ? { retry_after: seconds } : undefined }) {
    const status = { auth: 401, limit: 429, invalid: 400 }[kind] ?? kind;
    return { status, body: { ok: false, error_code: status, description: message, parameters } };
  }

  #attach({ name, content, bytes = content.length }) {
    const file = { file_id: this.nextId(), file_size: bytes };
    this.files.set(file.file_id, content);
    if (name.endsWith('.png')) return { photo: [{ file_id: 'thumbnail' }, file] };
    return { document: { ...file, file_name: name } };
  }

  #push(update) {
    this.#lastUpdate = update;
    this.redeliver();
  }

  async #poll({ offset = 0, timeout, allowed_updates }, response) {
    this.require(allowed_updates, 'allowed_updates is left to an earlier caller');
    this.polls.push(this.clock.now());
    if (this.#openPolls > 0) this.overlappingPolls++;
    this.unconfirmed = this.unconfirmed.filter((update) => update.update_id >= offset);
    if (timeout && this.unconfirmed.length === 0 && this.conflicts === 0) {
      this.#openPolls++;
      await Promise.race([once(this.#news, 'news'), once(response, 'close')]);
      this.#openPolls--;
    }
    if (this.conflicts > 0) {
      this.conflicts--;
      throw new Refusal(409, 'Conflict: terminated by other getUpdates request');
    }
    const isDue = (update) =>
      update.update_id >= offset && allowed_updates.some((kind) => kind in update);
    return { ok: true, result: this.unconfirmed.filter(isDue) };
  }

  /** Ends a long poll as its time-out would. */
  endPoll() {
    this.#news.emit('news');
  }

  #call(method, body) {
    const room = String(body.chat_id);
    const chat = body.message_thread_id ? `${room}/${body.message_thread_id}` : room;
    const pace = () => {
      this.throttle(room, 1, 1000);
      if (room.startsWith('-')) this.throttle(room, 20, 60_000);
    };
    if (this.migrated[room]) {
      const refusal = new Refusal('invalid', 'group chat was upgraded to a supergroup chat');
      throw Object.assign(refusal, { parameters: { migrate_to_chat_id: this.migrated[room] } });
    }
    switch (method) {
      case 'getMe':
        return BOT;
      case 'getFile':
        if (!this.files.get(body.file_id)) throw new Refusal('invalid', 'wrong file_id');
        return { file_path: body.file_id };
      case 'sendMessage': {
        const message = this.#read(body);
        pace();
        return { message_id: Number(this.accept({ chat, ...message }).id) };
      }
      case 'editMessageText':
        pace();
        return this.change(body.message_id, this.#read(body));
      case 'deleteMessage':
        return this.change(body.message_id, { deleted: true });
      case 'sendPhoto':
      case 'sendDocument': {
        const { file, caption = '', caption_entities = '[]' } = body;
        const isPicture = method === 'sendPhoto';
        this.require(file.content.length > 0, 'file must be non-empty');
        this.require(file.content.length <= (isPicture ? 10e6 : 50e6), 'file is too big');
        this.require(caption.length <= 1024, 'message caption is too long');
        const words = this.#read({ text: caption, entities: JSON.parse(caption_entities) });
        pace();
        const { id } = this.accept({ chat, ...words, file, isPicture });
        return { message_id: Number(id) };
      }
      case 'setMessageReaction': {
        const [{ emoji }] = body.reaction;
        this.require(REACTIONS.includes(emoji), 'REACTION_INVALID');
        return this.react(body.message_id, emoji);
      }
      case 'sendChatAction':
        return this.typings.push(chat);
      case 'answerCallbackQuery':
        return this.toasts.push(body.text);
      case 'setMyCommands':
        for (const { command, description } of body.commands) {
          this.require(/^[a-z0-9_]{1,32}$/.test(command), `the command ${command}`);
          this.require(/^.{1,256}$/.test(description), `the description of ${command}`);
        }
        this.menu = body.commands.map(({ command }) => command);
        return true;
      default:
        return this.require(false, `no method ${method}`);
    }
  }

  #read({ text: raw, parse_mode, entities = [], reply_markup }) {
    const { text, prose, links } = parse_mode ? this.parseHtml(raw) : withEntities(raw, entities);
    this.require(text.length <= this.limit, 'message is too long');
    const buttons = (reply_markup?.inline_keyboard ?? []).flat().map((button) => {
      this.require(Buffer.byteLength(button.callback_data) <= 64, 'BUTTON_DATA_INVALID');
      return { label: button.text, value: button.callback_data };
    });
    const pings = [
      ...(prose.match(/(?<!\w)@\w+/g) ?? []),
      ...links.filter((to) => /^tg:/.test(to)),
    ];
    return { raw, text, buttons, pings };
  }

  /** `prose` is the part that Telegram looks for mentions in. */
  parseHtml(html) {
    const open = [];
    const links = [];
    for (const [, closes, name, target = ''] of html.matchAll(TAG)) {
      if (closes) this.require(open.pop() === name, `unmatched </${name}>`);
      else {
        this.require(!open.includes('code'), `<${name}> inside code`);
        this.require(!['a', 'blockquote'].includes(name) || !open.includes(name), `nested ${name}`);
        open.push(name);
        links.push(target);
      }
    }
    const bare = html.replace(TAG, '');
    this.require(open.length === 0, `unclosed <${open[0]}>`);
    this.require(!/[<>]|&(?!(lt|gt|amp|quot);)/.test(bare), `unescaped text in ${html}`);
    const prose = html.replace(/<(pre|code|a)\b.*?<\/\1>/gs, ' ').replace(TAG, '');
    return { text: unescapeHtml(bare), prose, links };
  }
}

function withEntities(text, entities) {
  const blank = (all, { offset, length }) =>
    all.slice(0, offset) + ' '.repeat(length) + all.slice(offset + length);
  return { text, prose: entities.reduce(blank, text), links: [] };
}

function entitiesIn(written) {
  return [...written.matchAll(/^\/[\w@]+|@\w+/g)].map(({ 0: text, index }) => ({
    type: text.startsWith('/') ? 'bot_command' : 'mention',
    offset: index,
    length: text.length,
  }));
}
