import { isObject } from '../base/json.ts';
import { RESERVED_COMMANDS } from '../protocol/slash-commands.ts';
import { conform, type Finding } from './conform.ts';
import { isUnset } from './keys.ts';
import type { Surroundings } from './paths.ts';
import { Shortcut } from './schema/config.ts';

/** The usable entries of `commands`. A bad one costs only itself, and adds to `warnings`. */
export function resolveShortcuts(written: unknown, around: Surroundings, warnings: Finding[]) {
  if (!Array.isArray(written)) {
    const message = 'must be a list of { "name": …, "prompt": … }.';
    if (!isUnset(written)) warnings.push({ kind: 'invalid', path: ['commands'], message });
    return [];
  }

  const shortcuts = new Map<string, Shortcut>();
  for (const [index, entry] of written.entries()) {
    const path = ['commands', index];
    const findings: Finding[] = [];
    const shortcut = conform(Shortcut, respell(entry), path, { findings, scopeAt: () => around });
    if (shortcut && (RESERVED_COMMANDS.includes(shortcut.name) || shortcuts.has(shortcut.name))) {
      const message = `/${shortcut.name} is already a command. Choose another name.`;
      findings.push({ kind: 'invalid', path: [...path, 'name'], message });
    }
    if (shortcut && findings.every(({ kind }) => kind === 'unknown')) {
      shortcuts.set(shortcut.name, shortcut);
    }
    warnings.push(...findings);
  }
  return [...shortcuts.values()];
}

/** People write a name as they type it. */
export function shortcutName(written: string): string {
  return written.trim().replace(/^\//, '').toLowerCase();
}

function respell(entry: unknown): unknown {
  if (!isObject(entry) || typeof entry.name !== 'string') return entry;
  return { ...entry, name: shortcutName(entry.name) };
}
