// The gateway alone holds a server's tokens, and this object alone refreshes them: a refresh token
// is often good only once, and a second refresher would end the login.
import { rmSync } from 'node:fs';
import * as z from 'zod';
import type { Clock } from '../../../base/clock.ts';
import { messageOf } from '../../../base/errors.ts';
import type { Logger } from '../../../base/logger.ts';
import { replaceFile } from '../../../config/file.ts';
import type { LiveConfig } from '../../../config/live.ts';
import { type Fetch, Network } from '../../../net/network.ts';
import { GaryxError } from '../../../protocol/errors.ts';
import { Failure, LoginRequired } from '../failure.ts';
import { configuredHeaders, type HttpConfig } from '../launch.ts';
import { readStored } from '../stored.ts';
import type { Credentials } from '../transports/http-client.ts';
import type { Authorization, Consent } from './flow.ts';
import { isSameIssuer, issuerOf } from './issuer.ts';

/** A token is refreshed this long before it expires, or halfway through a shorter life. */
const EXPIRY_MARGIN_MS = 30_000;
const REQUEST_TIMEOUT_MS = 30_000;
/** After an early refresh has failed, calls go on with the old token for this long. */
const RETRY_MS = 30_000;

const Stored = z.object({
  /** Tokens go to the address that they were granted for, and no other. */
  url: z.string(),
  refreshAt: z.number().nullable(),
  consent: z.custom<Consent>(
    (consent) => z.object({ tokens: z.object({}) }).safeParse(consent).success,
  ),
});
type Stored = z.infer<typeof Stored>;

export class Login {
  readonly #fetch: Fetch;
  #stored: Stored | undefined;
  #refreshing: Promise<void> | undefined;
  #attempt: { url: string; authorization: Authorization } | undefined;
  /** What the server last said that it needs, beyond what the login gave. */
  #missingScope: string | undefined;

  constructor(
    private readonly server: string,
    private readonly path: string,
    private readonly deps: { config: LiveConfig; clock: Clock; log: Logger },
  ) {
    const { fetch } = new Network(deps.config.env);
    this.#fetch = (url, init) =>
      fetch(url, { ...init, signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS) });
    this.#use(readStored(path, Stored));
  }

  /** An Authorization header in the config takes the place of a login. */
  credentials(config: HttpConfig): Credentials {
    const configured = configuredHeaders(config, this.deps.config.env);
    if (hasAuthorization(configured)) {
      const where = config.bearer_token_env ?? 'its Authorization header';
      return {
        headers: async () => configured,
        renew: async () => false,
        refusal: (status) => new Failure(`refused our token (HTTP ${status}). Check ${where}`),
      };
    }

    const token = () => this.#tokenFor(config);
    return {
      headers: async () => {
        const isDue = this.deps.clock.now() >= (this.#stored?.refreshAt ?? Infinity);
        // The token may still be good. If it is not, the server will say so.
        if (token() && isDue) await this.#refresh(config).catch(() => {});
        return token() ? { ...configured, Authorization: `Bearer ${token()}` } : configured;
      },
      renew: async (refused) => {
        if (token() && refused.Authorization === `Bearer ${token()}`) await this.#refresh(config);
        return Boolean(token());
      },
      refusal: (_status, challenge) => {
        this.#missingScope = /\bscope="([^"]*)"/.exec(challenge)?.[1];
        return new LoginRequired(`needs a login. Run ${this.#command}`);
      },
    };
  }

  /** The address at which the user agrees. It ends any attempt before it. */
  async begin(config: HttpConfig, redirectUri: string): Promise<string> {
    if (hasAuthorization(configuredHeaders(config, this.deps.config.env))) {
      const message = `"${this.server}" has a token in the config. Remove that to log in instead.`;
      throw new GaryxError('invalid_request', message);
    }
    const { authorize } = await import('./flow.ts');
    const scopes = [this.#stored?.consent.tokens.scope, this.#missingScope];
    const redirect = config.oauth?.redirect_uri ?? redirectUri;
    const authorization = await authorize(config, redirect, scopes, this.#fetch).catch(
      this.#explain,
    );
    this.#attempt = { url: config.url, authorization };
    return authorization.url;
  }

  /** Takes the address that the user's browser was sent back to. */
  async finish(callbackUrl: string): Promise<void> {
    const attempt = this.#attempt;
    const callback = new URL(callbackUrl).searchParams;
    if (attempt?.authorization.state !== callback.get('state')) {
      const message = `That address is not from the login in progress. Run ${this.#command} again.`;
      throw new GaryxError('invalid_request', message);
    }
    this.#attempt = undefined;
    this.#save(attempt.url, await attempt.authorization.finish(callback).catch(this.#explain));
  }

  isFor(config: HttpConfig): boolean {
    return this.#tokenFor(config) !== undefined;
  }

  forget(): void {
    this.#stored = undefined;
    rmSync(this.path, { force: true });
  }

  get #command(): string {
    return `\`garyx mcp login ${this.server}\``;
  }

  #tokenFor({ url, oauth }: HttpConfig): string | undefined {
    if (this.#stored?.url !== url) return undefined;
    const { tokens, discovery } = this.#stored.consent;
    const isTrusted = !oauth?.issuer || isSameIssuer(issuerOf(discovery), oauth.issuer);
    return isTrusted ? tokens.access_token : undefined;
  }

  #refresh(config: HttpConfig): Promise<void> {
    this.#refreshing ??= this.#refreshNow(config).finally(() => {
      this.#refreshing = undefined;
    });
    return this.#refreshing;
  }

  async #refreshNow({ oauth }: HttpConfig): Promise<void> {
    const stored = this.#stored;
    if (!stored) return;
    const { refresh } = await import('./flow.ts');
    // The client's secret may have been replaced since the login.
    const client = { ...stored.consent.client };
    if (oauth?.client_id === client.client_id) client.client_secret = oauth.client_secret;
    const result = await refresh({ ...stored.consent, client }, this.#fetch);
    // The user may have logged in or out meanwhile.
    if (this.#stored !== stored) return;
    if (result.outcome === 'ended') return this.forget();
    if (result.outcome === 'renewed') return this.#saveRenewed(stored.url, result.consent);

    stored.refreshAt &&= this.deps.clock.now() + RETRY_MS;
    const problem = `could not renew its login (${result.reason})`;
    throw result.outcome === 'refused'
      ? new LoginRequired(`${problem}. Run ${this.#command}`)
      : new Failure(`${problem}. The next call tries again. If this lasts, run ${this.#command}`);
  }

  /** The old refresh token is spent, so the new one is used even if the disk will not take it. */
  #saveRenewed(url: string, consent: Consent): void {
    try {
      this.#save(url, consent);
    } catch (err) {
      const message = `The login to "${this.server}" was renewed but not stored. A restart may end it.`;
      this.deps.log.warn({ err }, message);
    }
  }

  #save(url: string, consent: Consent): void {
    const { expires_in, refresh_token } = consent.tokens;
    const lifeMs = refresh_token && expires_in ? expires_in * 1000 : undefined;
    const refreshIn = lifeMs && Math.max(lifeMs - EXPIRY_MARGIN_MS, lifeMs / 2);
    this.#use({ url, consent, refreshAt: refreshIn ? this.deps.clock.now() + refreshIn : null });
    replaceFile(this.path, JSON.stringify(this.#stored));
  }

  #use(stored: Stored | undefined): void {
    this.#stored = stored;
    const { tokens, client } = stored?.consent ?? {};
    const { access_token, refresh_token, id_token } = tokens ?? {};
    for (const secret of [access_token, refresh_token, id_token, client?.client_secret]) {
      if (secret) this.deps.config.redactor.add(secret);
    }
  }

  readonly #explain = (error: unknown): never => {
    const reason = messageOf(error);
    throw new GaryxError('invalid_request', `The login to "${this.server}" failed: ${reason}`);
  };
}

function hasAuthorization(headers: Record<string, string>): boolean {
  return Object.keys(headers).some((name) => name.toLowerCase() === 'authorization');
}
