import { useMutation, useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { revealHidden } from '../../../src/base/text.ts';
import type { ChangedTool } from '../../../src/client/index.ts';
import { differenceOf } from '../../../src/protocol/words/tool-difference.ts';
import { plural } from '../lib/format.ts';
import { mutateUnlessPending } from '../lib/query.ts';
import { gateway } from '../lib/session.ts';
import { statusQuery } from '../lib/status.ts';
import { CodeBlock } from '../ui/code.tsx';
import { Button } from '../ui/controls.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Difference } from '../ui/difference.tsx';
import { Icon } from '../ui/icon.tsx';
import { Problem } from '../ui/states.tsx';

/** The dialog shows the tools as they were when it opened, so only what was read can be accepted. */
export function Review({ server }: { server: string }) {
  const changed = useQuery(statusQuery).data?.changed_tools.find((one) => one.server === server);
  const [tools, setTools] = useState<ChangedTool[]>();
  const opening = useMutation({
    mutationFn: () => gateway().mcpServers.changedTools({ server }),
    onSuccess: ({ changed_tools }) => setTools(changed_tools),
  });

  async function accept(field: (name: string) => string) {
    const digests = (tools ?? []).map(({ digest }) => digest).filter(field);
    if (digests.length === 0) throw new Error('Tick the tools that you accept.');
    await gateway().mcpServers.accept(server, { digests });
  }

  return (
    <>
      {changed && (
        <div className="callout" data-tone="warning">
          <Icon name="alert" />
          <p>
            {plural(changed.count, 'new or changed tool')},{' '}
            {changed.held ? 'withheld from agents until you accept.' : 'in use by agents already.'}
          </p>
          <Button onClick={() => mutateUnlessPending(opening)}>Review</Button>
        </div>
      )}
      <Problem message={opening.error?.message} />
      {tools && (
        <Dialog
          title={`Tools of ${server} that have changed`}
          verb="Accept"
          isWide
          onSubmit={accept}
          onClose={() => setTools(undefined)}
        >
          <p className="muted">
            An agent takes a tool's description for instructions. Leave unticked what you do not
            trust.
          </p>
          {tools.map((tool) => (
            <div key={tool.digest}>
              <label className="check">
                <input type="checkbox" name={tool.digest} defaultChecked={tools.length === 1} />
                <strong className="mono verbatim">{revealHidden(tool.tool)}</strong>
              </label>
              <CodeBlock label={tool.before === null ? 'New' : 'Changed'} text={tool.after}>
                <Difference lines={differenceOf(tool)} />
              </CodeBlock>
            </div>
          ))}
        </Dialog>
      )}
    </>
  );
}
