// The browser's own table is out of reach, since the page may parse no HTML. Other names stay as
// they were written.
const NAMED = new Map(
  Object.entries({
    amp: '&',
    apos: "'",
    copy: '©',
    gt: '>',
    hellip: '…',
    larr: '←',
    lt: '<',
    mdash: '—',
    nbsp: '\u00a0',
    ndash: '–',
    quot: '"',
    rarr: '→',
    times: '×',
  }),
);

export function decodeEntities(text: string): string {
  return text.replace(/&(#x[\da-f]{1,6}|#\d{1,7}|[a-z]+);/gi, (entity, name: string) => {
    if (!name.startsWith('#')) return NAMED.get(name) ?? entity;
    const codePoint = Number(`0${name.slice(1)}`);
    return codePoint > 0 && codePoint <= 0x10ffff ? String.fromCodePoint(codePoint) : entity;
  });
}
