import { useState } from 'react';
import { revealHidden } from '../../../src/base/text.ts';
import type { Question } from '../../../src/client/index.ts';
import type { Answers } from '../../../src/protocol/approvals.ts';
import { Button } from '../ui/controls.tsx';

interface Props {
  questions: Question[];
  /** The answers that are stored already, as when the first question was answered in a chat. */
  answers?: Answers;
  hasEnded: boolean;
  onAnswer(answers: Answers): void;
}

/** A lone question with one answer takes one click. Any other is filled in and then sent. */
export function Questions({ questions, answers, hasEnded, onAnswer }: Props) {
  const [own, setOwn] = useState<Answers>({});
  const given = hasEnded ? { ...answers } : { ...answers, ...own };
  const takesOneClick = questions.length === 1 && !questions[0]?.multiple;
  const hasSendButton = !takesOneClick || questions[0]?.free_answer;

  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        onAnswer(given);
      }}
    >
      <fieldset className="stack" disabled={hasEnded}>
        {questions.map((question) => {
          const id = question.question_id;
          const change = (values: string[]) => setOwn({ ...own, [id]: values });
          return (
            <QuestionField
              key={id}
              question={question}
              values={Object.hasOwn(given, id) ? (given[id] ?? []) : []}
              onType={change}
              onPick={takesOneClick ? (values) => onAnswer({ [id]: values }) : change}
            />
          );
        })}
        {hasSendButton && (
          <div>
            <Button type="submit" kind="primary">
              {questions.length > 1 ? 'Send answers' : 'Send answer'}
            </Button>
          </div>
        )}
      </fieldset>
    </form>
  );
}

interface QuestionFieldProps {
  question: Question;
  values: string[];
  onPick(values: string[]): void;
  onType(values: string[]): void;
}

function QuestionField({ question, values, onPick, onType }: QuestionFieldProps) {
  const { text, choices, multiple, optional, free_answer } = question;
  const [typed, setTyped] = useState('');
  const isChoice = (value: string) => choices.some(({ label }) => label === value);
  const kept = multiple ? values : [];
  const hints = [multiple && 'pick any', optional && 'optional'].filter(Boolean);

  return (
    <fieldset className="question">
      <legend className="verbatim">
        {revealHidden(text)}
        {hints.length > 0 && <span className="muted"> ({hints.join(', ')})</span>}
      </legend>
      {choices.map(({ label, description }) => (
        <button
          key={label}
          type="button"
          className="choice"
          aria-pressed={values.includes(label)}
          onClick={({ detail }) => {
            if (detail > 1) return;
            onPick(
              values.includes(label) ? values.filter((one) => one !== label) : [...kept, label],
            );
          }}
        >
          <strong>{revealHidden(label)}</strong>
          {description && <span className="muted small">{revealHidden(description)}</span>}
        </button>
      ))}
      {free_answer && (
        <input
          aria-label={choices.length > 0 ? 'Your own answer' : 'Your answer'}
          placeholder={
            choices.length > 0 ? 'Or your own answer' : (free_answer.format ?? 'Your answer')
          }
          // Text that is still being typed may equal a choice's label, and must stay in the box.
          value={values.includes(typed) ? typed : (values.find((value) => !isChoice(value)) ?? '')}
          onChange={({ target: { value } }) => {
            onType([...kept.filter((one) => one !== typed && isChoice(one)), value]);
            setTyped(value);
          }}
        />
      )}
    </fieldset>
  );
}
