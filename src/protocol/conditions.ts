// Conditions on the fields of somebody else's JSON: a call's arguments, or a webhook's payload.
import * as z from 'zod';

const Wanted = z.union([z.string().max(1000), z.number(), z.boolean()]);
export type Wanted = z.infer<typeof Wanted>;

/** Each is a dotted path, with a glob, a number, a boolean, or a list of which any will do. */
export const Conditions = z.record(
  z.string().min(1).max(200),
  z.union([Wanted, z.array(Wanted).min(1).max(100)], {
    error: 'must be a glob, a number, true or false, or a list of those',
  }),
);
export type Conditions = z.infer<typeof Conditions>;
