import * as z from 'zod';
import type { Caller } from '../../core/tokens/tokens.ts';
import {
  ApprovePairing,
  BindingList,
  BindingQuery,
  ChannelAccountList,
  Delivery,
  DeliveryList,
  DeliveryQuery,
  Pairing,
  PairingList,
  PairingQuery,
  SendToChat,
  SentToChat,
  Unpairing,
} from '../../protocol/channels.ts';
import { GaryxError } from '../../protocol/errors.ts';
import { MAX_BODY_BYTES } from '../../protocol/limits.ts';
import type { Routes } from '../api.ts';

export const channelRoutes: Routes = (api, { accounts, channels, revocations, store }) => {
  api.get(
    '/channels',
    { schema: { summary: 'List the chat accounts', response: { 200: ChannelAccountList } } },
    async () => ({ accounts: await accounts.list() }),
  );

  api.get(
    '/channels/bindings',
    {
      schema: {
        summary: 'List chats with their threads, most recently bound first',
        querystring: BindingQuery,
        response: { 200: BindingList },
      },
    },
    ({ query }) => store.bindings.list(query),
  );

  api.get(
    '/channels/pairings',
    {
      schema: {
        summary: 'List pairings. By default, the requests that wait for approval',
        querystring: PairingQuery,
        response: { 200: PairingList },
      },
    },
    async ({ query }) => ({ pairings: await channels.pairings(query) }),
  );

  api.post(
    '/channels/pairings',
    {
      schema: {
        summary: 'Let in the sender who was given a code',
        body: ApprovePairing,
        response: { 200: Pairing },
      },
    },
    ({ caller, body }) => {
      refuseMember(caller);
      return channels.pair(body);
    },
  );

  api.delete(
    '/channels/pairings/:account/:sender',
    {
      schema: {
        summary: "Refuse a request, or take a paired sender's access away",
        params: z.object({ account: z.string(), sender: z.string() }),
        response: { 200: Unpairing },
      },
    },
    ({ caller, params }) => {
      refuseMember(caller);
      return revocations.unpair(params.account, params.sender);
    },
  );

  api.post(
    '/channels/deliveries',
    {
      bodyLimit: MAX_BODY_BYTES,
      schema: {
        summary: 'Send text and files to a chat, without a run',
        body: SendToChat,
        response: { 202: SentToChat },
      },
    },
    async ({ body }, reply) => reply.code(202).send({ deliveries: await channels.send(body) }),
  );

  api.get(
    '/channels/deliveries',
    {
      schema: {
        summary: 'List what was sent to chats or waits to be, newest first',
        querystring: DeliveryQuery,
        response: { 200: DeliveryList },
      },
    },
    ({ query }) => store.outbox.list(query),
  );

  api.get(
    '/channels/deliveries/:delivery_id',
    {
      schema: {
        summary: 'Get a delivery',
        params: z.object({ delivery_id: z.string() }),
        response: { 200: Delivery },
      },
    },
    ({ params }) => channels.delivery(params.delivery_id),
  );
};

/** A member who could pair a chat account of their own would outlast their token's revocation. */
function refuseMember({ name }: Caller): void {
  if (name === null) return;
  throw new GaryxError(
    'forbidden',
    "Pairings are managed by the admin, not with a member's token.",
  );
}
