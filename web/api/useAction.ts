// Runs one thing that the user asked for, once at a time, and keeps how it went.

import { useState } from "preact/hooks";

export interface Action {
  busy: boolean;
  error: Error | null;
  /** The words that the work returned, if any. */
  done: string | null;
  run(work: () => Promise<unknown>): void;
}

export function useAction(): Action {
  const [state, setState] = useState<Omit<Action, "run">>({ busy: false, error: null, done: null });
  const run = (work: () => Promise<unknown>): void => {
    if (state.busy) return;
    setState({ busy: true, error: null, done: null });
    work().then(
      (result) => setState({ busy: false, error: null, done: typeof result === "string" ? result : null }),
      (error: Error) => setState({ busy: false, error, done: null }),
    );
  };
  return { ...state, run };
}
