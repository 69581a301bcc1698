import type {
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
} from '../protocol/channels.ts';
import { route, type Transport } from './transport.ts';

export class Channels {
  readonly #transport: Transport;

  constructor(transport: Transport) {
    this.#transport = transport;
  }

  list(): Promise<ChannelAccountList> {
    return this.#transport.json('GET', '/channels');
  }

  bindings(query?: Partial<BindingQuery>): Promise<BindingList> {
    return this.#transport.json('GET', '/channels/bindings', { query });
  }

  /** By default, the requests that wait for approval. */
  pairings(query?: Partial<PairingQuery>): Promise<PairingList> {
    return this.#transport.json('GET', '/channels/pairings', { query });
  }

  pair(body: ApprovePairing): Promise<Pairing> {
    return this.#transport.json('POST', '/channels/pairings', { body });
  }

  /** Refuses a request, or takes a paired sender's access away. */
  unpair(account: string, sender: string): Promise<Unpairing> {
    return this.#transport.json('DELETE', route`/channels/pairings/${account}/${sender}`);
  }

  /** Sends text and files without a run. Resolves once they are stored in the outbox. */
  send(body: SendToChat): Promise<SentToChat> {
    return this.#transport.json('POST', '/channels/deliveries', { body });
  }

  deliveries(query?: Partial<DeliveryQuery>): Promise<DeliveryList> {
    return this.#transport.json('GET', '/channels/deliveries', { query });
  }

  delivery(id: string): Promise<Delivery> {
    return this.#transport.json('GET', route`/channels/deliveries/${id}`);
  }
}
