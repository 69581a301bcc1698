const FENCE = /^( {0,12})(`{3,10}|~{3,10})([^`\n]*)$/gm;
/** Room for a line break and the longest closing fence. */
const CLOSER_LENGTH = 24;
const LONGEST_LANGUAGE = 30;

interface Fence {
  start: number;
  /** Its indent and marker, which also close it. */
  mark: string;
  language: string;
}

/**
 * Cuts text into parts of at most `limit` UTF-16 units, at the widest break that wastes little
 * room. In Markdown, a code block moves whole to the next part if it fits there, and otherwise is
 * closed and opened again. Only parts that are all white space are left out.
 */
export function* split(text: string, limit: number, markdown: boolean): Generator<string> {
  // A platform refuses the whole of a message that holds half a character.
  let rest = text.replace(/\p{Surrogate}/gu, '\ufffd');
  while (rest.length > limit) {
    const room = markdown ? limit - CLOSER_LENGTH : limit;
    let end = breakIn(rest, room);
    let fence = markdown ? openFence(rest.slice(0, end)) : undefined;
    if (fence && shouldMove(rest, fence, end, room)) {
      end = fence.start;
      fence = undefined;
    }

    const part = rest.slice(0, end);
    rest = rest.slice(end);
    if (fence) {
      yield `${part}${part.endsWith('\n') ? '' : '\n'}${fence.mark}`;
      rest = reopen(fence, rest);
    } else if (part.trim()) {
      yield part;
    }
  }
  if (rest.trim()) yield rest;
}

function breakIn(text: string, room: number): number {
  const window = text.slice(0, room);
  for (const separator of ['\n\n', '\n']) {
    const index = window.lastIndexOf(separator);
    if (index > room / 2) return index + separator.length;
  }

  // An odd number of backticks on the line means that the cut would fall in a code span.
  const line = window.slice(window.lastIndexOf('\n') + 1);
  const isInSpan = (before: string) => before.split('`').length % 2 === 0;
  const spaces = [...line.matchAll(/ /g)].map(({ index }) => index + 1);
  const space = spaces.findLast((index) => !isInSpan(line.slice(0, index))) ?? 0;
  const afterSpace = window.length - line.length + space;
  if (afterSpace > room / 2) return afterSpace;

  const characters = new Intl.Segmenter().segment(text.slice(0, room + 2));
  const boundary = characters.containing(room)?.index ?? 0;
  if (boundary > room / 2) return boundary;
  return /[\ud800-\udbff]$/.test(window) ? room - 1 : room;
}

/** The code block that `text` ends inside. */
function openFence(text: string): Fence | undefined {
  let open: Fence | undefined;
  for (const { 1: indent, 2: marker = '', 3: info = '', index } of text.matchAll(FENCE)) {
    const [language = ''] = info.trim().split(/\s/);
    if (!open) open = { start: index, mark: indent + marker, language };
    else if (!language && marker.startsWith(open.mark.trim())) open = undefined;
  }
  return open;
}

function shouldMove(text: string, { start, mark }: Fence, end: number, room: number): boolean {
  if (start === 0) return false;
  const hasBegun = text.slice(start, end).trimEnd().includes('\n');
  return !hasBegun || text.slice(end - 1, start + room).includes(`\n${mark}`);
}

function reopen({ mark, language }: Fence, rest: string): string {
  const afterCloser = rest.replace(new RegExp(`^\\n?${mark}\\r?(\\n|$)`), '');
  if (afterCloser !== rest) return afterCloser;
  return `${mark}${language.length > LONGEST_LANGUAGE ? '' : language}\n${rest}`;
}
