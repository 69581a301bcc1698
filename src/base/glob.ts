/** `*` stands for any text. No regular expression is built, since a caller chooses the name. */
export function matchesGlob(glob: string, name: string): boolean {
  const [start = '', ...middle] = glob.split('*');
  const end = middle.pop();
  if (end === undefined) return name === start;
  if (!name.startsWith(start)) return false;

  let position = start.length;
  for (const part of middle) {
    const found = name.indexOf(part, position);
    if (found === -1) return false;
    position = found + part.length;
  }
  return name.length - end.length >= position && name.endsWith(end);
}
