// Loads an answer for a question, and keeps it fresh.
// An answer is never shown for another question than its own. A refresh keeps the old answer on show, never
// overlaps the one before it, and rests longer the slower the server is, so a busy site cannot flood it.

import { useEffect, useRef, useState } from "preact/hooks";

export interface Loaded<Data> {
  data: Data | undefined;
  error: Error | null;
  /** Asks again at once. It settles when the answer is on show. */
  reload(): Promise<void>;
}

/** The rest after a refresh, as a multiple of how long it took. */
const REST_FACTOR = 2;
const LONGEST_REST_MS = 3000;

/** `question` is any JSON value that says what `load` asks. A change of `revision` asks it again. */
export function useLoad<Data>(question: unknown, load: () => Promise<Data>, revision?: unknown): Loaded<Data> {
  const key = JSON.stringify(question);
  const [state, setState] = useState<{ key: string; data?: Data; error?: Error }>({ key });
  const [rested, setRested] = useState(0);
  const latest = useRef({ key, load, revision, asked: 0, busy: false, askedKey: "", askedRevision: revision }).current;
  Object.assign(latest, { key, load, revision });

  const reload = async (): Promise<void> => {
    const { key: askedKey, revision: askedRevision } = latest;
    const turn = ++latest.asked;
    Object.assign(latest, { askedKey, askedRevision, busy: true });
    const started = performance.now();
    const outcome = await latest.load().then(
      (data) => ({ data }),
      (error: Error) => ({ error }),
    );
    if (turn !== latest.asked) return;
    setState({ key: askedKey, ...outcome });
    const endRest = (): void => {
      if (turn !== latest.asked) return;
      latest.busy = false;
      if (latest.revision !== askedRevision) setRested(turn);
    };
    setTimeout(endRest, Math.min((performance.now() - started) * REST_FACTOR, LONGEST_REST_MS));
  };

  useEffect(() => {
    if (key !== latest.askedKey || (revision !== latest.askedRevision && !latest.busy)) reload();
  }, [key, revision, rested]);

  const fresh = state.key === key;
  return { data: fresh ? state.data : undefined, error: (fresh && state.error) || null, reload };
}
