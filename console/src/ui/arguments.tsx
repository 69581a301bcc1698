import { useMemo, useState } from 'react';
import { formatJson, parseAll, parseJson } from '../../../src/base/raw-json.ts';
import { revealHidden } from '../../../src/base/text.ts';
import { Fields, hasFields } from './argument-fields.tsx';
import { CodeBlock } from './code.tsx';

/** A tool's arguments. Ones that were too large to keep arrive as a string of cut JSON. */
export function Arguments({ value }: { value: unknown }) {
  const [showsJson, setShowsJson] = useState(false);
  const isCut = typeof value === 'string';
  const { text, fields } = useMemo(() => {
    const json = typeof value === 'string' ? value : formatJson(value ?? {}, 2);
    const object = typeof value === 'string' ? undefined : parseUnrepeated(json);
    return { text: revealHidden(json), fields: hasFields(object) && <Fields object={object} /> };
  }, [value]);
  const toggle = (
    <button type="button" className="code-action" onClick={() => setShowsJson(!showsJson)}>
      {showsJson ? 'As fields' : 'As JSON'}
    </button>
  );
  return (
    <CodeBlock
      label={isCut ? 'Arguments, cut short' : 'Arguments'}
      text={text}
      actions={fields && toggle}
    >
      {!showsJson && fields}
    </CodeBlock>
  );
}

/** Gives undefined for JSON that repeats a key, since fields would show only one of its values. */
function parseUnrepeated(json: string): unknown {
  let isRepeated = false;
  const value = parseJson(json, parseAll, () => {
    isRepeated = true;
  });
  return isRepeated ? undefined : value;
}
