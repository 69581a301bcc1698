// An agent can call this program too, and some commands are refused to it.
import type { GaryxClient, SendMessage } from '../../client/index.ts';
import { GaryxError } from '../../protocol/errors.ts';
import { parseCommand } from '../../protocol/slash-commands.ts';

/** The check stops a well-meaning agent, and is no sandbox. */
export function requirePerson(what: string): void {
  if (!process.env.GARYX_RUN_ID) return;
  throw new GaryxError('forbidden', `${what} is for a person, and not for a run.`);
}

/** A run may use the user's shortcuts. It is refused the gateway's commands, and a CLI's go as text. */
export async function guardCommand(
  client: GaryxClient,
  text: string,
): Promise<Pick<SendMessage, 'as_text'>> {
  const { name } = parseCommand(text);
  if (!name || !process.env.GARYX_RUN_ID) return {};
  const known = (await client.commands.list()).commands.find((command) => command.name === name);
  if (known?.prompt === null) requirePerson(`/${name}`);
  return known ? {} : { as_text: true };
}
