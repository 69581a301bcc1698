import { KiB, MiB } from '../base/bytes.ts';

export const MAX_PAGE_SIZE = 1000;
/** A page ends before the item that would take it past this, unless that is its first. */
export const MAX_PAGE_BYTES = 4 * MiB;
export const MAX_WAIT_SECONDS = 3600;
export const MAX_MESSAGE_BYTES = MiB;
/** The limit for all of one message's quotes together. */
export const MAX_QUOTED_BYTES = 256 * KiB;
export const MAX_ATTACHMENTS = 10;
/** The limit for all of one message's attachments together. */
export const MAX_ATTACHMENT_BYTES = 20 * MiB;
/** Room for the largest message, with its attachments in base64. */
export const MAX_BODY_BYTES = 32 * MiB;
/** The longest reason that a denial can carry. */
export const MAX_REASON_LENGTH = 2000;
