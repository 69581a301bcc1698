// One connection to Discord's gateway, from its greeting to its end. Reconnecting is the core's
// business. Discord's own library for this cannot be given a proxy.
import {
  GatewayCloseCodes,
  GatewayDispatchEvents,
  type GatewayDispatchPayload,
  GatewayIntentBits,
  GatewayOpcodes,
  type GatewayReceivePayload,
  GatewayVersion,
} from 'discord-api-types/v10';
import type { WebSocket } from 'undici';
import { tryParseJson } from '../../base/json.ts';
import { ChannelError } from '../../core/chat/channel.ts';
import type { Network } from '../../net/network.ts';
import { socketFailure } from '../request.ts';

const { Guilds, GuildMessages, DirectMessages, MessageContent } = GatewayIntentBits;
const INTENTS = Guilds | GuildMessages | DirectMessages | MessageContent;
const PROPERTIES = { os: process.platform, browser: 'garyx', device: 'garyx' };
const READY_TIMEOUT_MS = 45_000;
/** Closing with 1000 or 1001 would end the session. */
const RESUMABLE_CLOSE = 4200;

/** After these, the next connection needs a new session. */
const SESSION_ENDING_CLOSES = [
  1000,
  GatewayCloseCodes.NotAuthenticated,
  GatewayCloseCodes.AlreadyAuthenticated,
  GatewayCloseCodes.InvalidSeq,
  GatewayCloseCodes.SessionTimedOut,
];

/** After these, trying again is of no use. */
const FINAL_CLOSES: Record<number, string> = {
  [GatewayCloseCodes.AuthenticationFailed]: "Check the bot's token in the Developer Portal.",
  [GatewayCloseCodes.InvalidShard]: 'Garyx uses one shard.',
  [GatewayCloseCodes.ShardingRequired]: 'The bot is in too many servers for one connection.',
  [GatewayCloseCodes.InvalidAPIVersion]: 'Upgrade Garyx.',
  [GatewayCloseCodes.InvalidIntents]: 'Upgrade Garyx.',
  [GatewayCloseCodes.DisallowedIntents]:
    'Turn on the Message Content intent under Bot in the Developer Portal.',
};

export interface Session {
  sessionId: string;
  resumeURL: string;
  sequence: number;
}

interface Options {
  /** It is for this socket alone, and is closed with it. */
  network: Network;
  token: string;
  /** Where a new session starts. */
  url: string;
  session: Session | null;
  onEvent(event: GatewayDispatchPayload): void;
  onEnd(ending: { canResume: boolean; failure?: ChannelError }): void;
}

export class Socket {
  #socket: WebSocket | undefined;
  #sequence: number | null;
  #deadline: NodeJS.Timeout | undefined;
  #heartbeat: NodeJS.Timeout | undefined;
  #isGreeted = false;
  #hasEvents = false;
  #isHeard = true;
  #isOver = false;

  constructor(private readonly options: Options) {
    this.#sequence = options.session?.sequence ?? null;
  }

  async connect(): Promise<void> {
    const { network, session, url } = this.options;
    const address = `${session?.resumeURL ?? url}?v=${GatewayVersion}&encoding=json`;
    this.#deadline = setTimeout(() => this.#giveUp('Discord gave no session.'), READY_TIMEOUT_MS);
    this.#socket = await network.webSocket(address);
    this.#socket.onclose = ({ code }) => this.#onClose(code);
    this.#socket.onmessage = ({ data }) => {
      const payload = tryParseJson<GatewayReceivePayload>(String(data));
      if (payload && !this.#isOver) this.#take(payload);
    };
  }

  /** Leaves the session open to be resumed. */
  close(): void {
    this.#isOver = true;
    clearTimeout(this.#deadline);
    clearTimeout(this.#heartbeat);
    this.#socket?.close(RESUMABLE_CLOSE);
    this.options.network.close();
  }

  #take(payload: GatewayReceivePayload): void {
    switch (payload.op) {
      case GatewayOpcodes.Hello: {
        const intervalMs = Number(payload.d?.heartbeat_interval);
        if (intervalMs > 0) this.#greet(intervalMs);
        break;
      }
      case GatewayOpcodes.Dispatch:
        if ([GatewayDispatchEvents.Ready, GatewayDispatchEvents.Resumed].includes(payload.t)) {
          clearTimeout(this.#deadline);
        }
        this.#hasEvents = true;
        this.#sequence = payload.s;
        this.options.onEvent(payload);
        break;
      case GatewayOpcodes.Heartbeat:
        this.#send(GatewayOpcodes.Heartbeat, this.#sequence);
        break;
      case GatewayOpcodes.HeartbeatAck:
        this.#isHeard = true;
        break;
      case GatewayOpcodes.Reconnect:
        this.#end(true);
        break;
      case GatewayOpcodes.InvalidSession:
        this.#end(payload.d);
    }
  }

  #greet(heartbeatMs: number): void {
    const { token, session } = this.options;
    this.#isGreeted = true;
    if (session) {
      this.#send(GatewayOpcodes.Resume, {
        token,
        session_id: session.sessionId,
        seq: session.sequence,
      });
    } else {
      this.#send(GatewayOpcodes.Identify, { token, intents: INTENTS, properties: PROPERTIES });
    }

    const beat = () => {
      // An unanswered heartbeat is the only sign of a connection that died in silence.
      if (!this.#isHeard) return this.#end(true);
      this.#isHeard = false;
      this.#send(GatewayOpcodes.Heartbeat, this.#sequence);
      this.#heartbeat = setTimeout(beat, heartbeatMs);
    };
    // Discord asks for the first at a random moment, so that its clients do not beat in step.
    this.#heartbeat = setTimeout(beat, heartbeatMs * Math.random());
  }

  #send(op: GatewayOpcodes, d: unknown): void {
    this.#socket?.send(JSON.stringify({ op, d }));
  }

  #onClose(code: number): void {
    const fix = FINAL_CLOSES[code];
    const closed = `Discord closed the connection with ${code}.`;
    if (fix) this.#end(false, new ChannelError('unauthorized', `${closed} ${fix}`));
    else if (this.#hasEvents) this.#end(!SESSION_ENDING_CLOSES.includes(code));
    else this.#giveUp(closed);
  }

  /** The session goes too, since it or its address may be what is wrong. */
  #giveUp(afterGreeting: string): void {
    const failure = this.#isGreeted
      ? new ChannelError('unavailable', afterGreeting)
      : socketFailure('Discord', this.options.network);
    this.#end(false, failure);
  }

  #end(canResume: boolean, failure?: ChannelError): void {
    if (this.#isOver) return;
    this.close();
    this.options.onEnd({ canResume, failure });
  }
}
