import { Fragment, type ReactNode } from 'react';

/** Chromium takes quadratic time to wrap one endless word, such as a file in base64. */
const LONG_WORD = /(\S{250})/u;

/** The same text, with places to break within its very long words. */
export function breakable(text: string): ReactNode {
  const parts = text.split(LONG_WORD).filter(Boolean);
  if (parts.length < 2) return text;
  return parts.map((part, index) => (
    <Fragment key={index}>
      {part}
      <wbr />
    </Fragment>
  ));
}
