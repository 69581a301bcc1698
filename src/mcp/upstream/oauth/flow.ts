// The SDK does the OAuth: discovery, registration, PKCE, and the checks of the callback and the
// resource. Ours are the choice of issuer, and the reading of a refresh that fails.
import { randomUUID } from 'node:crypto';
import {
  auth,
  computeScopeUnion,
  discoverAuthorizationServerMetadata,
  discoverOAuthServerInfo,
  extractWWWAuthenticateParams,
  type FetchLike,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
  OAuthError,
  refreshAuthorization,
  type StoredOAuthClientInformation,
  type StoredOAuthTokens,
} from '@modelcontextprotocol/client';
import { messageOf } from '../../../base/errors.ts';
import { reasonOf } from '../../../net/failure.ts';
import type { HttpConfig } from '../launch.ts';
import { isSameIssuer, issuerOf } from './issuer.ts';

/** Statuses and codes by which a server says that it is unwell, rather than that a login is over. */
const PASSING_STATUSES = [407, 408, 409, 423, 425, 429];
const PASSING_CODES = /server.error|internal|unavailable|slow.down|too.many|rate.?limit|time.?out/i;

/** What a login yields: the tokens, and all that it takes to refresh them. */
export interface Consent {
  tokens: StoredOAuthTokens;
  client: StoredOAuthClientInformation;
  discovery: OAuthDiscoveryState;
}

/** A login that waits for the user. */
export interface Authorization {
  url: string;
  state: string;
  finish(callback: URLSearchParams): Promise<Consent>;
}

/** `scopes` are asked for on top of the config's, or else of those that the server names. */
export async function authorize(
  config: HttpConfig,
  redirectUrl: string,
  scopes: (string | undefined)[],
  fetchFn: FetchLike,
): Promise<Authorization> {
  const { client_id, client_secret, client_metadata_url, scope } = config.oauth ?? {};
  const challenge = await challengeOf(config, fetchFn);
  const learnt: Partial<Consent> & { verifier?: string; url?: URL } = {
    client: client_id ? { client_id, client_secret } : undefined,
    discovery: await discover(config, challenge.resourceMetadataUrl, fetchFn),
  };
  const learn = (key: keyof typeof learnt) => (value: unknown) => {
    Object.assign(learnt, { [key]: value });
  };
  const state = randomUUID();
  const provider: OAuthClientProvider = {
    redirectUrl,
    clientMetadataUrl: client_metadata_url,
    clientMetadata: {
      client_name: 'Garyx',
      redirect_uris: [redirectUrl],
      grant_types: ['authorization_code', 'refresh_token'],
      response_types: ['code'],
      token_endpoint_auth_method: 'none',
    },
    sdkLogger: { warn() {} },
    state: () => state,
    clientInformation: () => learnt.client,
    saveClientInformation: learn('client'),
    discoveryState: () => learnt.discovery,
    saveDiscoveryState: learn('discovery'),
    tokens: () => undefined,
    saveTokens: learn('tokens'),
    codeVerifier: () => learnt.verifier ?? '',
    saveCodeVerifier: learn('verifier'),
    redirectToAuthorization: learn('url'),
  };

  const options = {
    serverUrl: config.url,
    resourceMetadataUrl: challenge.resourceMetadataUrl,
    scope: computeScopeUnion(scope ?? challenge.scope, ...scopes),
    fetchFn,
  };
  await auth(provider, options).catch((error) => {
    if (learnt.client) throw error;
    const metadata = learnt.discovery?.authorizationServerMetadata;
    const other = metadata?.client_id_metadata_document_supported
      ? ' or oauth.client_metadata_url'
      : '';
    const hint = `If the server does not register clients, set oauth.client_id${other} in its config.`;
    throw new Error(`${messageOf(error)}. ${hint}`);
  });
  // The CLI opens this address, so it must be a web page.
  if (!/^https?:$/.test(learnt.url?.protocol ?? '')) throw new Error('it offers no login page.');

  return {
    url: String(learnt.url),
    state,
    async finish(callback) {
      const authorizationCode = callback.get('code');
      if (!authorizationCode) {
        throw new Error(
          callback.get('error_description') ?? callback.get('error') ?? 'no code came',
        );
      }
      await auth(provider, {
        ...options,
        authorizationCode,
        iss: callback.get('iss') ?? undefined,
      });
      const { tokens, client, discovery } = learnt;
      if (!tokens || !client || !discovery) throw new Error('no token came');
      return { tokens, client, discovery };
    },
  };
}

/** Several hosted servers name an issuer other than their address, so the user may pin one. */
async function discover(
  { url, oauth }: HttpConfig,
  resourceMetadataUrl: URL | undefined,
  fetchFn: FetchLike,
) {
  const pinned = oauth?.issuer;
  const options = { resourceMetadataUrl, fetchFn, skipIssuerMetadataValidation: true };
  const found = await discoverOAuthServerInfo(url, options);
  const offered = found.resourceMetadata?.authorization_servers ?? [];
  const chosen = offered.find((one) => pinned && isSameIssuer(one, pinned));
  if (chosen && chosen !== found.authorizationServerUrl) {
    found.authorizationServerUrl = chosen;
    found.authorizationServerMetadata = await discoverAuthorizationServerMetadata(chosen, {
      fetchFn,
      skipIssuerValidation: true,
    });
  }

  const issuer = issuerOf(found);
  if (isSameIssuer(issuer, pinned ?? found.authorizationServerUrl)) return found;
  const claim = `${found.authorizationServerUrl} says that its issuer is ${JSON.stringify(issuer)}`;
  throw new Error(
    pinned
      ? `${claim}, but oauth.issuer is "${pinned}".`
      : `${claim}. If you trust that issuer, set oauth.issuer to it in the server's config.`,
  );
}

export type Refresh =
  | { outcome: 'renewed'; consent: Consent }
  /** The authorization server has said that the login is over. */
  | { outcome: 'ended' }
  /** `refused` is a no that gives no OAuth error, and so may be a firewall's. */
  | { outcome: 'refused' | 'unavailable'; reason: string };

/** Servers have many words for a dead token, so any error that is not known to pass ends the login. */
export async function refresh(consent: Consent, fetchFn: FetchLike): Promise<Refresh> {
  const { tokens, client, discovery } = consent;
  if (!tokens.refresh_token) return { outcome: 'ended' };
  let status = 0;
  try {
    const fresh = await refreshAuthorization(discovery.authorizationServerUrl, {
      metadata: discovery.authorizationServerMetadata,
      clientInformation: client,
      refreshToken: tokens.refresh_token,
      resource: discovery.resourceMetadata?.resource,
      async fetchFn(url, init) {
        const response = await fetchFn(url, init);
        status = response.status;
        return response;
      },
    });
    const refresh_token = fresh.refresh_token || tokens.refresh_token;
    const renewed = { scope: tokens.scope, ...fresh, refresh_token };
    return { outcome: 'renewed', consent: { ...consent, tokens: renewed } };
  } catch (error) {
    const code = error instanceof OAuthError ? error.code : undefined;
    const reason = status ? `HTTP ${status} from its authorization server` : reasonOf(error);
    const isUnwell = status >= 500 || PASSING_STATUSES.includes(status);
    if (isUnwell) return { outcome: 'unavailable', reason };
    if (code && !PASSING_CODES.test(code)) return { outcome: 'ended' };
    // The SDK gives this code to any body that it cannot read.
    const isRefusal = status >= 400 && code === 'server_error';
    return { outcome: isRefusal ? 'refused' : 'unavailable', reason };
  }
}

/** A server's refusal says where its logins are described, and what scope it wants. */
async function challengeOf({ url, transport }: HttpConfig, fetchFn: FetchLike) {
  const headers = {
    accept: 'application/json, text/event-stream',
    'content-type': 'application/json',
  };
  const ping = { method: 'POST', body: '{"jsonrpc":"2.0","id":0,"method":"ping"}' };
  const response = await fetchFn(url, { headers, ...(transport !== 'sse' && ping) }).catch(
    (error) => {
      throw new Error(`it could not be reached (${reasonOf(error)}).`);
    },
  );
  await response.body?.cancel();
  return extractWWWAuthenticateParams(response);
}
