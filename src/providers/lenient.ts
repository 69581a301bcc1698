// These read the fields of a CLI's messages. One that is missing, or of another type in a later
// version, does not cost the whole message.
import * as z from 'zod';

export const Count = z.number().catch(0);
export const Text = z.string().catch('');
export const OptionalText = z.string().optional().catch(undefined);
