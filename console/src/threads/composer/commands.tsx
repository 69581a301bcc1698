import { useQuery } from '@tanstack/react-query';
import { useId, useState } from 'react';
import { slowPoll } from '../../lib/query.ts';
import { gateway } from '../../lib/session.ts';
import { offerQuery } from '../offer.ts';

/** The slash commands that `text` could become. The focus stays in the text box, which hands keys on. */
export function useCommandMenu(
  text: string,
  threadId: string | undefined,
  write: (text: string) => void,
) {
  const id = useId();
  const [choice, setChoice] = useState({ text, index: 0, isDismissed: false });
  if (choice.text !== text) setChoice({ text, index: 0, isDismissed: false });
  const isOpen = /^\/[\w:-]*$/.test(text) && !choice.isDismissed;
  const prefix = text.slice(1).toLowerCase();

  const all = useCommands(threadId, isOpen);
  const matches = all
    .filter(({ name }) => isOpen && name.toLowerCase().startsWith(prefix))
    .toSorted((a, b) => Number(b.name === prefix) - Number(a.name === prefix));
  const active = matches[choice.index];

  function takeKey(key: string): boolean {
    const step = { ArrowDown: 1, ArrowUp: matches.length - 1 }[key];
    if (!active) return false;
    if (step !== undefined) setChoice({ ...choice, index: (choice.index + step) % matches.length });
    else if (key === 'Escape') setChoice({ ...choice, isDismissed: true });
    else if (key === 'Tab' || (key === 'Enter' && active.name !== prefix))
      write(`/${active.name} `);
    else return false;
    return true;
  }

  const list = active && (
    <div id={id} className="commands" role="listbox" aria-label="Commands" tabIndex={0}>
      {matches.map((command) => (
        <button
          key={command.name}
          ref={(option) =>
            void (command === active && option?.scrollIntoView({ block: 'nearest' }))
          }
          id={`${id}-${command.name}`}
          type="button"
          role="option"
          tabIndex={-1}
          aria-selected={command === active}
          onMouseDown={(press) => press.preventDefault()}
          onClick={() => write(`/${command.name} `)}
        >
          <span className="mono">{`/${command.name} ${command.arguments}`}</span>
          <span className="muted clip">{command.description}</span>
        </button>
      ))}
    </div>
  );
  const inputProps = active && {
    'aria-controls': id,
    'aria-activedescendant': `${id}-${active.name}`,
  };
  return { list, inputProps, takeKey };
}

/** The gateway's commands, and then those of the thread's CLI whose names are not taken. */
function useCommands(threadId: string | undefined, enabled: boolean) {
  const { data } = useQuery({
    queryKey: ['commands'],
    queryFn: () => gateway().commands.list(),
    refetchInterval: slowPoll(60_000),
  });
  const { data: offer } = useQuery({ ...offerQuery(threadId), enabled });
  const all = [...(data?.commands ?? []), ...(offer?.commands ?? [])];
  return all.filter(({ name }, index) => all.findIndex((first) => first.name === name) === index);
}
