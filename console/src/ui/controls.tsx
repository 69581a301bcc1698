import { type ComponentProps, type ReactNode, useId } from 'react';
import { Icon, type IconName } from './icon.tsx';

/** The second half of a double click is dropped: by then the button may mean something else. */
export function Button({
  kind,
  onClick,
  ...props
}: ComponentProps<'button'> & { kind?: 'primary' | 'danger' }) {
  return (
    <button
      type="button"
      className="button"
      data-kind={kind}
      onClick={(click) => (click.detail > 1 ? click.preventDefault() : onClick?.(click))}
      {...props}
    />
  );
}

type IconButtonProps = ComponentProps<'button'> & { icon: IconName; label: string };

export function IconButton({ icon, label, ...props }: IconButtonProps) {
  return (
    <button type="button" className="icon-button" aria-label={label} title={label} {...props}>
      <Icon name={icon} />
    </button>
  );
}

interface ChoiceProps<Value extends string> {
  label: string;
  options: Record<NoInfer<Value>, string>;
  value: Value;
  onChange(value: NoInfer<Value>): void;
}

/** Radio buttons, drawn as one control. */
export function Choice<Value extends string>(props: ChoiceProps<Value>) {
  const name = useId();
  return (
    <div className="segments" role="radiogroup" aria-label={props.label}>
      {(Object.keys(props.options) as Value[]).map((value) => (
        <label key={value}>
          <input
            type="radio"
            name={name}
            checked={value === props.value}
            onChange={() => props.onChange(value)}
          />
          {props.options[value]}
        </label>
      ))}
    </div>
  );
}

export function Field({ label, children }: { label: string; children: ReactNode }) {
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: the control is the child
    <label className="field">
      <span>{label}</span>
      {children}
    </label>
  );
}

/** The values that an input offers, if its `list` is this `id`. */
export function Suggestions({ id, values }: { id: string; values: string[] }) {
  return (
    <datalist id={id}>
      {values.map((value) => (
        <option key={value} value={value} />
      ))}
    </datalist>
  );
}
