// How a server describes itself and its tools. Clients refuse a whole answer for one field of the
// wrong type, so such a field is left out.
import * as z from 'zod';

const orOmit = <Schema extends z.ZodType>(schema: Schema) => schema.optional().catch(undefined);
const text = orOmit(z.string());
const hint = orOmit(z.boolean());

const Icon = z.looseObject({
  src: z.string(),
  mimeType: text,
  sizes: orOmit(z.array(z.string())),
  theme: orOmit(z.enum(['light', 'dark'])),
});
const display = { title: text, description: text, icons: orOmit(z.array(Icon)) };

export const ServerInfo = z.object({
  name: z.string(),
  version: z.string(),
  ...display,
  websiteUrl: text,
});

export const ToolDetails = z.object({
  ...display,
  annotations: orOmit(
    z.looseObject({
      title: text,
      readOnlyHint: hint,
      destructiveHint: hint,
      idempotentHint: hint,
      openWorldHint: hint,
    }),
  ),
  _meta: orOmit(z.looseObject({})),
});
