import { hash } from 'node:crypto';
import { formatBytes, KiB } from '../../../base/bytes.ts';
import { messageOf } from '../../../base/errors.ts';
import { isObject, type JsonObject, objectOr } from '../../../base/json.ts';
import { parseJson, RawJson, stringifyJson } from '../../../base/raw-json.ts';
import type { ToolChange } from '../../../protocol/mcp-servers.ts';
import { ToolDetails } from './details.ts';
import { repairInputSchema, repairSchema } from './schemas.ts';

/** What model APIs allow for a tool's name, with the CLI's prefix, and for an argument's. */
const LONGEST_NAME = 64;
export const LONGEST_COMBINED_NAME = LONGEST_NAME - 'mcp__garyx__'.length;
const ILLEGAL_IN_TOOL_NAME = /[^\w-]/g;
const ILLEGAL_IN_ARGUMENT_NAME = /[^\w.-]/g;
const HASH_LENGTH = 6;
const MAX_TOOL_BYTES = 256 * KiB;

export interface Tool {
  /** The server's own name for it, which policy and audit use. */
  name: string;
  /** The name that agents see, which is the same unless a CLI would refuse that. */
  alias: string;
  /** The name that agents see in place of `alias` while that clashes with another server's tool. */
  standIn: string;
  /** By its server's own annotation. */
  readOnly: boolean;
  /** As the server wrote it. */
  listed: Readonly<JsonObject>;
  /** As agents see it. */
  definition: JsonObject & { description?: string };
  /** The server's own names for the arguments that agents know by others. */
  argumentNames: Map<string, string>;
  /** The server's schema, if it marks arguments that go in headers. */
  headerSchema?: unknown;
}

/** A server's tools in a form that every agent CLI and model accepts. */
export class ToolTable {
  readonly all: Tool[] = [];
  readonly changes: ToolChange[] = [];
  /** Under all of their names. */
  readonly #tools = new Map<string, Tool>();

  constructor(server: string, listed: readonly unknown[]) {
    // Claude Code's prefix is the longest of the CLIs'.
    const room = LONGEST_NAME - `mcp__${server}__`.length;
    for (const item of listed.map(objectOr)) {
      const note = (change: ToolChange['change'], reason: string) =>
        this.changes.push({ tool: String(item.name ?? ''), change, reason });
      try {
        const repairs = new Set<string>();
        const adapted = adapt(item, room, (repair) => repairs.add(repair));
        const standIn = hashedName(adapted.name, ILLEGAL_IN_TOOL_NAME, room, `${server}/`);
        const tool = { ...adapted, standIn };
        const { alias } = tool;
        if (this.find(tool.name) || this.find(alias)) throw new Error('its name is taken');

        this.#tools.set(tool.name, tool).set(alias, tool);
        this.all.push(tool);
        if (repairs.size > 0) note('repaired', [...repairs].join('; '));
        if (alias === tool.name) continue;
        note(
          'renamed',
          `agents call it ${alias}, since a name may be up to ${room} letters, digits, _ or -`,
        );
      } catch (error) {
        note('withheld', messageOf(error));
      }
    }
    for (const tool of this.all) if (!this.find(tool.standIn)) this.#tools.set(tool.standIn, tool);
  }

  find(name: string): Tool | undefined {
    return this.#tools.get(name);
  }
}

/** The arguments of a call under the server's own names. */
export function originalArguments({ argumentNames }: Tool, args: RawJson): RawJson {
  if (argumentNames.size === 0) return args;
  const members = Object.entries(objectOr(parseJson(args.text, () => 'raw')));
  if (!members.some(([key]) => argumentNames.has(key))) return args;
  const renamed = members.map(([key, value]) => [argumentNames.get(key) ?? key, value]);
  return RawJson.of(Object.fromEntries(renamed));
}

function adapt(
  listed: Readonly<JsonObject>,
  room: number,
  report: (repair: string) => void,
): Omit<Tool, 'standIn'> {
  const { name, execution } = listed;
  const text = stringifyJson(listed);
  if (typeof name !== 'string' || name === '') throw new Error('it has no name');
  if (text.length > MAX_TOOL_BYTES) throw new Error(`it is over ${formatBytes(MAX_TOOL_BYTES)}`);
  if (objectOr(execution).taskSupport === 'required') {
    throw new Error('it runs only as an MCP task, which the gateway does not carry');
  }

  const argumentNames = new Map<string, string>();
  const rename = (original: string) => {
    const alias = legalName(original, ILLEGAL_IN_ARGUMENT_NAME, LONGEST_NAME);
    if (alias === original) return original;
    argumentNames.set(alias, original);
    report(`the argument ${original} was renamed to ${alias}`);
    return alias;
  };
  const inputSchema = repairInputSchema(listed.inputSchema, report);
  const properties = Object.entries(objectOr(inputSchema.properties));
  inputSchema.properties = Object.fromEntries(properties.map(([key, it]) => [rename(key), it]));
  if (Array.isArray(inputSchema.required)) inputSchema.required = inputSchema.required.map(rename);

  const definition = {
    name: legalName(name, ILLEGAL_IN_TOOL_NAME, room),
    ...ToolDetails.parse(listed),
    // Flattening and renaming may have moved what a reference points at.
    inputSchema: repairSchema(inputSchema, report),
    outputSchema: usableOutputSchema(listed.outputSchema, report),
  };
  const headerSchema = text.includes('"x-mcp-header"') ? listed.inputSchema : undefined;
  const readOnly = definition.annotations?.readOnlyHint === true;
  return {
    name,
    alias: definition.name,
    readOnly,
    listed,
    definition,
    argumentNames,
    headerSchema,
  };
}

function usableOutputSchema(schema: unknown, report: (repair: string) => void) {
  if (schema === undefined || schema === null) return undefined;
  if (isObject(schema) && schema.type === 'object') {
    return repairSchema(schema, (repair) => report(`in its output schema, ${repair}`));
  }
  report("its output schema was dropped, since older clients accept only an object's");
  return undefined;
}

/** The name of a server's tool where all servers are offered as one, which is called `garyx`. */
export function combinedName(server: string, alias: string): string {
  return legalName(`${server}_${alias}`, ILLEGAL_IN_TOOL_NAME, LONGEST_COMBINED_NAME);
}

/** An alias depends on its name alone, so no other tool's coming or going can change it. */
function legalName(name: string, illegal: RegExp, room: number): string {
  const isLegal = name !== '' && name.length <= room && name.search(illegal) === -1;
  return isLegal ? name : hashedName(name, illegal, room);
}

function hashedName(name: string, illegal: RegExp, room: number, salt = ''): string {
  const readable = name.replace(illegal, '_').slice(0, room - HASH_LENGTH - 1);
  // Codex drops underscores at the start of a name.
  const stem = readable.replace(/^_+|_+$/g, '') || 'x';
  return `${stem}_${hash('sha256', salt + name).slice(0, HASH_LENGTH)}`;
}
