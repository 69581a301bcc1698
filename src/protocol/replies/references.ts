// Finds `![caption](path)` in a reply. A Markdown parser would refuse a path with a space in it,
// which agents do write, and could take seconds over a long reply. So this reads line by line, with
// patterns that cannot run away.

export interface Reference {
  /** As it was written. */
  path: string;
  caption: string;
}

const FENCE = /^[\s>]*(?:(?:[-*+]|\d+[.)]) +)?(`{3,}(?!.*`)|~{3,})(.*)/;
const INDENTED = /^( {4}|\t)/;
const LIST_ITEM = /^ {0,3}([-*+]|\d+[.)]) /;

const ESCAPE = /\\./;
const CODE_SPAN = /(?<!`)(?<ticks>`{1,10})(?!`).{1,2000}?(?<!`)\k<ticks>(?!`)/;
const IMAGE =
  /!\[(?<caption>(?:[^[\]]|\[[^[\]]{0,100}\]){0,500})\]\((?<target>(?:[^()]|\([^()]{0,100}\)){1,1000})\)/;
/** What hides an image is matched too, so that the search passes over it. */
const INLINE = new RegExp([ESCAPE, CODE_SPAN, IMAGE].map(({ source }) => source).join('|'), 'g');

const TITLE = /\s("[^"]*"|'[^']*')$/;
const REMOTE = /^(\/\/|data:|(?!file:)[a-z][a-z\d+.-]*:\/\/)/i;

/** `standsAlone` says that the line has no other words. Undefined leaves it as it was written. */
type Replacer = (reference: Reference, standsAlone: boolean) => string | undefined;

/** Rewrites each image that names a local file and is not in code. */
export function replaceReferences(markdown: string, replace: Replacer): string {
  if (!markdown.includes('![')) return markdown;
  const isCode = codeBlockReader();
  return markdown.replace(/.+\n*/g, (line) => {
    if (isCode(line) || !line.includes('![')) return line;
    const standsAlone = !line.replace(new RegExp(IMAGE, 'g'), '').trim();
    const rewritten = line.replace(INLINE, (written, _ticks, caption = '', target = '') => {
      const path = pathIn(target);
      if (!path || REMOTE.test(path)) return written;
      return replace({ path, caption: caption.trim() }, standsAlone) ?? written;
    });
    return rewritten.trim() ? rewritten : '';
  });
}

function pathIn(target: string): string {
  const destination = target.trim().replace(TITLE, '').trim();
  return /^<(.*)>$/.exec(destination)?.[1] ?? destination;
}

/** Give it each line in turn, with the blank lines that follow it. */
function codeBlockReader(): (line: string) => boolean {
  let fence: string | undefined;
  let isInList = false;
  let mayIndentCode = true;
  return (line) => {
    const [, mark, info = ''] = FENCE.exec(line) ?? [];
    if (fence) {
      if (mark?.startsWith(fence) && !info.trim()) fence = undefined;
      return true;
    }
    if (mayIndentCode && !isInList && INDENTED.test(line)) return true;
    if (/^\S/.test(line) || LIST_ITEM.test(line)) isInList = LIST_ITEM.test(line);
    mayIndentCode = line.endsWith('\n\n') || mark !== undefined;
    fence = mark;
    return mark !== undefined;
  };
}
