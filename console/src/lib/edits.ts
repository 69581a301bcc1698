/** What a form wants that differs from what it showed. Sending only that keeps other people's edits. */
export function changedFields<Fields extends object>(
  wanted: Fields,
  shown: Record<string, unknown>,
): Partial<Fields> {
  const changed = Object.entries(wanted).filter(
    ([name, value]) => JSON.stringify(value) !== JSON.stringify(shown[name]),
  );
  return Object.fromEntries(changed) as Partial<Fields>;
}
