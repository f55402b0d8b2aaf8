// Forms and buttons that talk to the server: each shows that it is busy, and why it failed.

import type { ComponentChildren, JSX } from "preact";
import { useId, useState } from "preact/hooks";
import { useAction } from "../../api/useAction.ts";
import { Dialog } from "./Dialog.tsx";
import { Notice } from "./states.tsx";

export interface Values {
  text(name: string): string;
  /** The items of a field that holds one a line. */
  lines(name: string): string[];
  /** The values of the ticked boxes of that name. */
  all(name: string): string[];
}

interface FormProps {
  submit: string;
  /** It may return a few words to show once it has worked. */
  onSubmit(values: Values): Promise<unknown>;
  children: ComponentChildren;
}

export function Form({ submit, onSubmit, children }: FormProps): JSX.Element {
  const action = useAction();
  const send = (event: JSX.TargetedSubmitEvent<HTMLFormElement>): void => {
    event.preventDefault();
    const data = new FormData(event.currentTarget);
    const text = (name: string): string => String(data.get(name) ?? "");
    const lines = (name: string): string[] =>
      text(name)
        .split("\n")
        .map((line) => line.trim())
        .filter(Boolean);
    action.run(() => onSubmit({ text, lines, all: (name) => data.getAll(name).map(String) }));
  };
  return (
    <form class="stack" onSubmit={send}>
      {children}
      <Outcome of={action} />
      <div>
        <button type="submit" class="button primary" aria-busy={action.busy}>
          {submit}
          {action.busy && "…"}
        </button>
      </div>
    </form>
  );
}

export function Outcome({ of }: { of: { error: Error | null; done: string | null } }): JSX.Element | null {
  if (of.error) return <Notice tone="bad">{of.error.message}</Notice>;
  return of.done ? <Notice tone="good">{of.done}</Notice> : null;
}

interface Labelled {
  label: string;
  hint?: string;
}

interface Described {
  id: string;
  "aria-describedby": string;
}

export function Field({ label, hint, children }: Labelled & { children(ids: Described): JSX.Element }): JSX.Element {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {children({ id, "aria-describedby": `${id}-hint` })}
      <span class="quiet small" id={`${id}-hint`} hidden={!hint}>
        {hint}
      </span>
    </div>
  );
}

export function TextField({ label, hint, ...input }: Labelled & JSX.IntrinsicElements["input"]): JSX.Element {
  return (
    <Field label={label} hint={hint}>
      {(ids) => <input {...input} {...ids} />}
    </Field>
  );
}

export function LinesField({ label, hint, ...area }: Labelled & JSX.IntrinsicElements["textarea"]): JSX.Element {
  return (
    <Field label={label} hint={hint}>
      {(ids) => <textarea rows={3} spellcheck={false} {...area} {...ids} />}
    </Field>
  );
}

interface ConfirmProps {
  verb: string;
  /** What the verb acts on. */
  name: string;
  consequence: string;
  onConfirm(): Promise<unknown>;
}

/** A button for what cannot be undone. It asks first. */
export function Confirm({ verb, name, consequence, onConfirm }: ConfirmProps): JSX.Element {
  const [asking, setAsking] = useState(false);
  return (
    <>
      <button
        type="button"
        class="button compact danger"
        aria-label={`${verb} ${name}`}
        onClick={() => setAsking(true)}
      >
        {verb}
      </button>
      {asking && (
        <Dialog title={`${verb} ${name}?`} onClose={() => setAsking(false)}>
          <Form submit={verb} onSubmit={() => onConfirm().then(() => setAsking(false))}>
            <p>{consequence}</p>
          </Form>
        </Dialog>
      )}
    </>
  );
}
