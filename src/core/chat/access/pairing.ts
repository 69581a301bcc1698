// A stranger who writes to the bot is given a code, with which an admin can let them in.
import { randomInt } from 'node:crypto';
import { HOUR_MS } from '../../../base/clock.ts';
import { isoTime, oneLine } from '../../../base/text.ts';
import type { ApprovePairing, Pairing } from '../../../protocol/channels.ts';
import { GaryxError } from '../../../protocol/errors.ts';
import type { Transaction } from '../../journal/journal.ts';
import type { Inbound } from '../channel.ts';
import { enqueue, plain } from '../outbox/outbox.ts';

const CODE_LIFE_MS = HOUR_MS;
const MAX_REQUESTS = 10;
/** Without the letters and digits that look alike. */
const CODE_ALPHABET = 'ABCDEFGHJKMNPQRSTUVWXYZ23456789';
const CODE_LENGTH = 8;

/** A person may name an account by its platform alone. */
export function namesAccount(given: string, account: string): boolean {
  return account === given || account.startsWith(`${given}:`);
}

/** Gives a stranger a code, unless they have one or too many others do. */
export async function offerPairing(tx: Transaction, account: string, inbound: Inbound) {
  const { chat, sender, senderName } = inbound;
  const requests = (await tx.pairings.list(tx.now)).filter(
    (pairing) => pairing.account === account && pairing.status === 'pending',
  );
  if (requests.length >= MAX_REQUESTS || requests.some((one) => one.sender === sender)) return;

  const pick = () => CODE_ALPHABET[randomInt(CODE_ALPHABET.length)];
  const code = Array.from({ length: CODE_LENGTH }, pick).join('');
  await tx.pairings.save({
    account,
    chat,
    sender,
    sender_name: oneLine(senderName, 80),
    status: 'pending',
    code,
    owner: false,
    created_at: tx.now,
    expires_at: isoTime(Date.parse(tx.now) + CODE_LIFE_MS),
  });
  const text =
    `This bot is private, and your message was not passed on. Your id is ${sender}. ` +
    `Its owner can let you in within the hour with:\n\ngaryx channels pair ${code}`;
  await enqueue(tx, { account, chat }, plain(text));
}

export async function pair(tx: Transaction, { code, owner }: ApprovePairing): Promise<Pairing> {
  const typed = code.replace(/[\s-]/g, '').toUpperCase();
  const request = (await tx.pairings.list(tx.now)).find(
    (pairing) => pairing.status === 'pending' && pairing.code === typed,
  );
  if (!request) {
    throw new GaryxError(
      'not_found',
      `No pairing request has the code "${code}". A code lasts an hour and works once; ` +
        'writing to the bot again gives a new one. `garyx channels pair` lists the requests.',
    );
  }
  const paired = { ...request, status: 'paired', owner: owner ?? false, expires_at: null } as const;
  await tx.pairings.save(paired);
  await enqueue(tx, paired, plain('You are paired. Send your message again, or /help.'));
  return paired;
}

export async function unpair(tx: Transaction, account: string, sender: string): Promise<Pairing> {
  const [pairing, another] = (await tx.pairings.list(tx.now)).filter(
    (one) => one.sender === sender && namesAccount(account, one.account),
  );
  if (another) {
    const message = `Name the account: ${sender} is known to ${pairing?.account} and ${another.account}.`;
    throw new GaryxError('invalid_request', message);
  }
  if (!pairing) {
    throw new GaryxError(
      'not_found',
      `${sender} is not paired with ${account}. If they are in its allow_from or owners, ` +
        'take them out of garyx.json.',
    );
  }
  await tx.pairings.delete(pairing.account, sender);
  return pairing;
}
