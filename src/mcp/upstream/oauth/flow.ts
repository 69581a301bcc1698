// The SDK does the OAuth: discovery, registration, PKCE, and the checks of issuer and resource.
import { randomUUID } from 'node:crypto';
import {
  auth,
  computeScopeUnion,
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
import type { HttpConfig } from '../launch.ts';

/** The authorization server's ways of saying that a login is over, rather than that it is unwell. */
const FINAL_ERRORS = /^(invalid_|unauthorized_client|unsupported_grant_type|access_denied)/;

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
  const { client_id, client_secret, scope } = config.oauth ?? {};
  const learnt: Partial<Consent> & { verifier?: string; url?: URL } = {
    client: client_id ? { client_id, client_secret } : undefined,
  };
  const learn = (key: keyof typeof learnt) => (value: unknown) => {
    Object.assign(learnt, { [key]: value });
  };
  const state = randomUUID();
  const provider: OAuthClientProvider = {
    redirectUrl,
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

  const challenge = await challengeOf(config, fetchFn);
  const options = {
    serverUrl: config.url,
    resourceMetadataUrl: challenge.resourceMetadataUrl,
    scope: computeScopeUnion(scope ?? challenge.scope, ...scopes),
    fetchFn,
  };
  await auth(provider, options).catch((error) => {
    if (!learnt.discovery || learnt.client) throw error;
    const hint = 'If the server does not register clients, set oauth.client_id in its config.';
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

/** Undefined if the login is over. Throws if the authorization server could not say. */
export async function refresh(consent: Consent, fetchFn: FetchLike): Promise<Consent | undefined> {
  const { tokens, client, discovery } = consent;
  if (!tokens.refresh_token) return undefined;
  try {
    const fresh = await refreshAuthorization(discovery.authorizationServerUrl, {
      metadata: discovery.authorizationServerMetadata,
      clientInformation: client,
      refreshToken: tokens.refresh_token,
      resource: discovery.resourceMetadata?.resource,
      fetchFn,
    });
    return { ...consent, tokens: { scope: tokens.scope, ...fresh } };
  } catch (error) {
    if (error instanceof OAuthError && FINAL_ERRORS.test(error.code)) return undefined;
    throw error;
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
      throw new Error(`it could not be reached (${messageOf(error.cause ?? error)}).`);
    },
  );
  await response.body?.cancel();
  return extractWWWAuthenticateParams(response);
}
