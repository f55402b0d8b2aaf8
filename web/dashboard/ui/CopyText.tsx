// Text to take elsewhere: a snippet, a link or a token.

import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import { useAction } from "../../api/useAction.ts";
import { Icon } from "./Icon.tsx";

export function CopyText({ text, name }: { text: string; name: string }): JSX.Element {
  const action = useAction();
  const code = useRef<HTMLElement>(null);
  const copy = async (): Promise<string> => {
    // Browsers keep the clipboard from pages served over plain HTTP, where the selection is there to copy by hand.
    if (code.current) getSelection()?.selectAllChildren(code.current);
    await navigator.clipboard.writeText(text);
    return "Copied";
  };
  return (
    <div class="copy">
      <code ref={code}>{text}</code>
      <button type="button" class="button compact" aria-live="polite" onClick={() => action.run(copy)}>
        <Icon name={action.done ? "check" : "copy"} />
        {action.error ? "Press Ctrl+C" : (action.done ?? "Copy")}
        <span class="unseen"> {name}</span>
      </button>
    </div>
  );
}
