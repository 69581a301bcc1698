import type { JsonObject } from '../../../base/json.ts';
import type { OversizedLine } from '../../../process/lines.ts';
import type { Failure } from '../failure.ts';

/** Carries messages to one server and back. The ids of our requests are numbers. */
export interface Transport {
  /** Rejects with a `Failure` if the message is lost, or if its answer can no longer come. */
  send(message: JsonObject, headers?: Record<string, string>): Promise<void>;
  /** We wait for nothing more on this request. */
  release?(id: number, answered: boolean): void;
  /** A legacy handshake has settled on this version. */
  initialized?(version: string): void;
  close(): Promise<void>;
}

/** `cause` is the request on whose stream a message came, where the transport can tell. */
export interface Receiver {
  onMessage(text: string, cause?: number): void;
  onOversized(message: OversizedLine, cause?: number): void;
  onClose(failure: Failure): void;
}
