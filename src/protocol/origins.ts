// Where a run can come from. Code asks for a trait, so a new origin is a new row here.

export const ORIGIN_NAMES = ['message', 'followup', 'automation'] as const;
type Origin = (typeof ORIGIN_NAMES)[number];

interface Traits {
  /** What people call it. */
  label: string;
  /** The same inside a sentence. */
  phrase: string;
  /**
   * Somebody sent it and waits for it. It is answered where it was asked, shown while it works, and
   * never ends in silence. Any other run has a prompt that the gateway framed.
   */
  hasAsker: boolean;
  /** An earlier run arranged it. It lengthens the thread's chain, and was let in when it was set. */
  isChained: boolean;
}

export const ORIGINS: Record<Origin, Traits> = {
  message: { label: 'Message', phrase: 'a message', hasAsker: true, isChained: false },
  followup: { label: 'Follow-up', phrase: 'a follow-up', hasAsker: false, isChained: true },
  automation: { label: 'Automation', phrase: 'an automation', hasAsker: false, isChained: false },
};

/** The name that a run's prompt stands under in a transcript. */
export function speakerOf({ origin, sender }: { origin: Origin; sender?: string | null }): string {
  return ORIGINS[origin].hasAsker ? (sender ?? 'user') : origin;
}
