// What stands in for content: a notice, an empty state, and the wait for an answer or its failure.

import type { ComponentChildren, JSX } from "preact";
import type { Loaded } from "../../api/useLoad.ts";
import { Icon } from "./Icon.tsx";

const NOTICE_ICONS = { info: "info", good: "check", warm: "warning", bad: "warning" } as const;

interface NoticeProps {
  tone?: keyof typeof NOTICE_ICONS;
  children: ComponentChildren;
}

export function Notice({ tone = "info", children }: NoticeProps): JSX.Element {
  return (
    <div class={`notice ${tone}`} role={tone === "bad" ? "alert" : "status"}>
      <Icon name={NOTICE_ICONS[tone]} />
      <div>{children}</div>
    </div>
  );
}

interface EmptyProps {
  title: string;
  children?: ComponentChildren;
  action?: ComponentChildren;
}

export function Empty({ title, children, action }: EmptyProps): JSX.Element {
  return (
    <div class="empty" role="status">
      <strong>{title}</strong>
      {children && <p>{children}</p>}
      {action}
    </div>
  );
}

export function Loading(): JSX.Element {
  return (
    <div class="loading" role="status">
      <span class="unseen">Loading</span>
    </div>
  );
}

function Failure({ error, retry }: { error: Error; retry(): void }): JSX.Element {
  return (
    <Notice tone="bad">
      <div class="row">
        {error.message}
        <button type="button" class="button compact push" onClick={retry}>
          Try again
        </button>
      </div>
    </Notice>
  );
}

interface AnswerProps<Data> {
  of: Loaded<Data>;
  children(data: Data): ComponentChildren;
}

export function Answer<Data>({ of, children }: AnswerProps<Data>): ComponentChildren {
  if (of.error) return <Failure error={of.error} retry={of.reload} />;
  return of.data === undefined ? <Loading /> : children(of.data);
}
