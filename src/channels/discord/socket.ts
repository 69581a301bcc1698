// One connection to Discord's gateway. Left to itself the library reconnects twice a second, says
// nothing of it and cannot be stopped meanwhile, so here every ending is final and is reported.
import {
  CloseCodes,
  DefaultWebSocketManagerOptions,
  type SessionInfo,
  WebSocketShard,
  type WebSocketShardDestroyOptions,
  WebSocketShardDestroyRecovery,
  WebSocketShardEvents,
} from '@discordjs/ws';
import {
  type APIGatewayBotInfo,
  GatewayCloseCodes,
  GatewayIntentBits,
} from 'discord-api-types/v10';
import { deferred } from '../../base/deferred.ts';
import { systemCodeOf } from '../../base/errors.ts';
import { ChannelError } from '../../core/chat/channel.ts';

const { Guilds, GuildMessages, DirectMessages, MessageContent } = GatewayIntentBits;
const HANDSHAKE_MS = 10_000;

const FINAL_CLOSES: Record<number, string> = {
  [GatewayCloseCodes.AuthenticationFailed]: "Check the bot's token in the Developer Portal.",
  [GatewayCloseCodes.DisallowedIntents]:
    'Turn on the Message Content intent under Bot in the Developer Portal.',
};

interface Options {
  token: string;
  gateway: APIGatewayBotInfo;
  session: SessionInfo | null;
  onEnd(ending: { canResume: boolean; failure?: ChannelError }): void;
}

export class Socket extends WebSocketShard {
  readonly #onEnd: Options['onEnd'];
  /** Destroyed while it is still opening, the library's socket would throw its next error. */
  readonly #opened = deferred();
  #isEnding = false;
  #networkError: string | undefined;

  constructor({ token, gateway, session, onEnd }: Options) {
    let current = session;
    const options = {
      ...DefaultWebSocketManagerOptions,
      token,
      intents: Guilds | GuildMessages | DirectMessages | MessageContent,
      gatewayInformation: gateway,
      shardCount: 1,
      handshakeTimeout: HANDSHAKE_MS,
      helloTimeout: 2 * HANDSHAKE_MS,
    };
    super(
      {
        options,
        retrieveSessionInfo: () => current,
        updateSessionInfo: (_shard, updated) => {
          current = updated;
        },
        waitForIdentify: async () => {},
      },
      0,
    );
    this.#onEnd = onEnd;
    this.on(WebSocketShardEvents.Hello, () => this.#opened.resolve());
    // The close that follows an error tells more.
    this.on(WebSocketShardEvents.Error, () => {});
    this.on(WebSocketShardEvents.SocketError, (error) => {
      this.#networkError = systemCodeOf(error) ?? error.message;
    });
  }

  /** Leaves the session open to be resumed. */
  async close(): Promise<void> {
    await this.#opened.promise;
    await this.destroy({ recover: WebSocketShardDestroyRecovery.Resume });
  }

  override async destroy({ code = 0, recover }: WebSocketShardDestroyOptions = {}): Promise<void> {
    if (this.#isEnding) return;
    this.#isEnding = true;
    this.#opened.resolve();
    const canResume = recover === WebSocketShardDestroyRecovery.Resume;
    this.#onEnd({ canResume, failure: this.#failure(code, recover === undefined) });
    await super.destroy({ code: CloseCodes.Resuming });
  }

  #failure(code: number, isFinal: boolean): ChannelError | undefined {
    if (isFinal) {
      const message = `Discord closed the connection with ${code}. ${FINAL_CLOSES[code] ?? ''}`;
      return new ChannelError('unauthorized', message.trim());
    }
    if (!this.#networkError) return undefined;
    return new ChannelError(
      'unavailable',
      `The connection to Discord failed (${this.#networkError}).`,
    );
  }
}
