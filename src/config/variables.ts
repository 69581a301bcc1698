import { sep } from 'node:path';
import type { Environment } from '../base/environment.ts';
import { userHome } from './home.ts';

export const WORKSPACE = '${workspaceFolder}';

/** `${…}`, which may hold one more in its default. `$${…}` is the text `${…}`. */
const REFERENCE = /\$(\$?)\{((?:[^{}]|\{[^{}]*\})*)\}/g;
const VARIABLE = /^(?:env:)?([A-Za-z_]\w*)(?::-(.*))?$/s;
const WORKSPACE_NAMES = ['workspaceFolder', 'workspaceRoot', 'CLAUDE_PROJECT_DIR'];

export interface Expansion {
  /** What could not be expanded stays as it was written. */
  text: string;
  /** The variables whose values went into the text. */
  used: string[];
  problems: { kind: 'unset' | 'invalid'; message: string }[];
}

export interface Scope {
  env: Environment;
  /** Whether the broker will put a thread's workspace into this text. */
  hasWorkspace?: boolean;
  /** Variables that the program expands for itself, if the gateway has none by that name. */
  deferred?: readonly string[];
}

/** Expands Garyx's own syntax and those of other MCP clients. Values are never expanded again. */
export function expand(source: string, scope: Scope): Expansion {
  const used: string[] = [];
  const problems: Expansion['problems'] = [];

  const resolve = (reference: string, escaped: string, body: string): string => {
    const refuse = (kind: 'unset' | 'invalid', message: string) => {
      problems.push({ kind, message });
      return reference;
    };
    if (escaped) return reference.slice(1);
    if (body === 'userHome') return userHome(scope.env);
    if (body === 'pathSeparator' || body === '/') return sep;
    if (/^(command|config|workspaceFolder):(?!-)/.test(body)) {
      return refuse('invalid', `only an editor knows ${reference}. Write the value itself.`);
    }

    // VS Code would ask for an input. Nobody is there to ask, so a variable stands in.
    const input = /^input:(?!-)(.+)/.exec(body)?.[1];
    const [, name, fallback] =
      VARIABLE.exec(input ? `GARYX_INPUT_${input.replace(/\W/g, '_').toUpperCase()}` : body) ?? [];
    if (name === undefined) return reference;

    if (WORKSPACE_NAMES.includes(name) || name === 'workspaceFolderBasename') {
      if (scope.hasWorkspace) return WORKSPACE_NAMES.includes(name) ? WORKSPACE : `\${${name}}`;
      const places =
        'the command, args, env, working_dir and root_dir of an MCP server that is not shared';
      return refuse('invalid', `${reference} works only in ${places}. Write the value itself.`);
    }

    const value = variableOf(scope.env, name);
    if (!value && fallback !== undefined) return fallback.replace(REFERENCE, resolve);
    if (value !== undefined) {
      used.push(name);
      return value;
    }
    if (scope.deferred?.includes(name)) return `\${${name}}`;
    const fix = input
      ? `write the value in place of ${reference}`
      : `give a default: \${${name}:-…}`;
    return refuse('unset', `${name} is not set. Set it where the gateway starts, or ${fix}.`);
  };

  return { text: source.replace(REFERENCE, resolve), used, problems };
}

/** Escapes `text`, so that `expand` gives it back as it is. */
export function asLiteral(text: string): string {
  return text.replaceAll('${', () => '$${');
}

export function variableOf(env: Environment, name: string): string | undefined {
  return Object.hasOwn(env, name) ? env[name] : undefined;
}
