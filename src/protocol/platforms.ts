// The chat platforms. The config's schema, the CLI and the API are derived from this table, so a
// new platform is a row here and a folder in `channels`.

interface Credential {
  /** What the config's reference says of it. */
  description: string;
  /** How a person is asked for it. */
  question: string;
}

interface Traits {
  title: string;
  /** The keys of an account's `config` that it cannot do without. */
  credentials: { token: Credential; app_token?: Credential };
  /** It keeps a name or a wildcard from being taken for a user's id. */
  userId: RegExp;
  /** A chat's id, with that of a topic after a slash. */
  chatId: RegExp;
}

const PLAIN_IDS = { userId: /^[A-Z\d]+$/, chatId: /^[\w@-]{1,64}(\/[\d.]{1,32})?$/ };

const botToken = (question: string) => ({ description: "The bot's token.", question });

const TABLE = {
  telegram: {
    title: 'Telegram',
    credentials: { token: botToken('The bot token from @BotFather') },
    ...PLAIN_IDS,
  },
  discord: {
    title: 'Discord',
    credentials: { token: botToken("The bot token from Discord's developer portal") },
    ...PLAIN_IDS,
  },
  slack: {
    title: 'Slack',
    credentials: {
      token: botToken("The Slack app's bot token, xoxb-…"),
      app_token: {
        description: 'The app-level token, for Socket Mode.',
        question: 'Its app-level token, xapp-…',
      },
    },
    ...PLAIN_IDS,
  },
} satisfies Record<string, Traits>;

export type Platform = keyof typeof TABLE;
export const PLATFORMS: Record<Platform, Traits> = TABLE;
export const PLATFORM_NAMES = Object.keys(TABLE) as Platform[];

export function perPlatform<Value>(make: (platform: Platform) => Value): Record<Platform, Value> {
  const entries = PLATFORM_NAMES.map((platform) => [platform, make(platform)]);
  return Object.fromEntries(entries);
}

/** The platform of a name such as `telegram` or `telegram:main`. */
export function platformOf(name: string | undefined): Platform | undefined {
  return PLATFORM_NAMES.find((platform) => platform === name?.split(':')[0]);
}

/** Their titles as a sentence lists them. */
export function platformTitles(joiner: 'and' | 'or'): string {
  const titles = PLATFORM_NAMES.map((platform) => PLATFORMS[platform].title);
  return `${titles.slice(0, -1).join(', ')} ${joiner} ${titles.at(-1)}`;
}
