import { useQuery } from '@tanstack/react-query';
import { useId, useState } from 'react';
import { Field, Suggestions } from '../ui/controls.tsx';
import { offerQuery } from './offer.ts';

interface Props {
  model?: string | null;
  effort?: string | null;
  /** The thread whose CLI is asked for suggestions. */
  threadId?: string;
}

/** A form's `model` and `effort`. They take any name, since a CLI takes more than it lists. */
export function ModelFields({ model, effort, threadId }: Props) {
  const id = useId();
  const [typed, setTyped] = useState(model ?? '');
  const models = useQuery(offerQuery(threadId)).data?.models ?? [];
  const chosen = models.find((one) => one.model === typed);
  const efforts = chosen?.efforts ?? [...new Set(models.flatMap((one) => one.efforts))];
  const common = { placeholder: "The agent's own", autoComplete: 'off', autoCapitalize: 'off' };
  return (
    <div className="model-fields">
      <Field label="Model">
        <input
          {...common}
          name="model"
          list={`${id}-models`}
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
        />
      </Field>
      <Field label="Effort">
        <input {...common} name="effort" list={`${id}-efforts`} defaultValue={effort ?? ''} />
      </Field>
      <datalist id={`${id}-models`}>
        {models.map((one) => (
          <option key={one.model} value={one.model} label={one.description} />
        ))}
      </datalist>
      <Suggestions id={`${id}-efforts`} values={efforts} />
    </div>
  );
}
