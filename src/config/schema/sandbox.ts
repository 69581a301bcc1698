import * as z from 'zod';
import { problemWithHost } from '../sandbox/hosts.ts';
import { Text } from './values.ts';

const Host = Text.superRefine((entry, context) => {
  const message = problemWithHost(entry);
  if (message) context.addIssue({ code: 'custom', message });
});

export const SandboxConfig = z.object({
  hosts: z
    .array(Host)
    .default([])
    .describe('The hosts that it may reach, and sets such as `@npm`.'),
  unknown_hosts: z.enum(['ask', 'deny']).default('ask').describe('What happens at any other host.'),
  read: z.array(Text.min(1)).default([]).describe('More files and folders that it may read.'),
  write: z.array(Text.min(1)).default([]).describe('More files and folders that it may change.'),
  env: z
    .array(z.string().regex(/^[A-Za-z_]\w*$/, 'must be the name of a variable, without a value'))
    .default([])
    .describe("More of the gateway's variables that it is given, by name."),
});
export type SandboxConfig = z.infer<typeof SandboxConfig>;

/** A `sandbox` key, where `true` stands for the defaults. */
export const Sandbox = z
  .union([z.boolean(), SandboxConfig], 'must be true, false or an object in { }')
  .transform((written) => (written === true ? SandboxConfig.parse({}) : written))
  .optional();
