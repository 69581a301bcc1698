import { setFlagsFromString } from 'node:v8';
import type { GaryxClient } from '../../client/index.ts';
import { locateGateway } from '../../config/access.ts';
import { clientOf } from '../../ops/reach-gateway.ts';
import { GaryxError } from '../../protocol/errors.ts';

/** Nothing is sent until the client is used. */
export function connect(): GaryxClient {
  return clientOf({ ...gatewayAccess(), exactArguments: true });
}

export function gatewayAccess(): { url: string; token: string } {
  // V8 would otherwise optimise the WebAssembly parser of `fetch`, and a short command waits for
  // that before it exits.
  setFlagsFromString('--liftoff-only');
  return locateAccess();
}

/** The gateway at GARYX_URL, or else the one of this GARYX_HOME. */
export function locateAccess(): { url: string; token: string } {
  const { GARYX_URL: url, GARYX_TOKEN: token } = process.env;
  if (!url) return { ...locateGateway(process.env), ...(token && { token }) };
  if (!/^https?:\/\/./i.test(url)) {
    throw new GaryxError('invalid_config', 'GARYX_URL must start with http:// or https://.');
  }
  // The token of this home is never sent to another address.
  if (token) return { url, token };
  throw new GaryxError('unauthorized', 'GARYX_URL is set, so set GARYX_TOKEN too, or unset it.');
}
