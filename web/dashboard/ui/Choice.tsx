// A row of options of which one is on. They are radio buttons, so arrow keys move among them.

import type { ComponentChildren, JSX } from "preact";
import { useId } from "preact/hooks";

interface Props<Value extends string> {
  label: string;
  value: Value;
  options: readonly { value: Value; label: ComponentChildren }[];
  onChange(value: Value): void;
}

export function Choice<Value extends string>({ label, value, options, onChange }: Props<Value>): JSX.Element {
  const name = useId();
  return (
    <fieldset class="choice" aria-label={label}>
      {options.map((option) => (
        <label key={option.value}>
          <input type="radio" name={name} checked={option.value === value} onChange={() => onChange(option.value)} />
          {option.label}
        </label>
      ))}
    </fieldset>
  );
}
