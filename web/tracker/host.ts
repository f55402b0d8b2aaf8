// The tracker's footing in someone else's page: its own script tag, and listeners that never throw.

export const script = document.currentScript as HTMLScriptElement;

/** A file beside hl.js, which keeps the tracker working behind a proxy path. */
export const beside = (file: string): string => new URL(file, script.src).href;

/** Only differences of this clock are sent. Unlike `performance.now`, it runs while the machine sleeps. */
export const now = Date.now;

/** A fault in the tracker must not reach the page's own error handling. */
export const guarded =
  <Argument>(action: (argument: Argument) => unknown) =>
  (argument?: Argument): void => {
    try {
      action(argument as Argument);
    } catch {}
  };

/** Listens in the capture phase, so that `stopPropagation` hides nothing. Events that a script made up are ignored. */
export const on = <Kind extends Event>(
  types: string,
  action: (event: Kind) => unknown,
  target: EventTarget = window,
) => {
  const listener = guarded((event: Event) => event.isTrusted && action(event as Kind));
  for (const type of types.split(" ")) target.addEventListener(type, listener, true);
};

/** The first of a path's elements that a selector fits. A path also holds shadow roots, the document and the window. */
export const nearest = (path: EventTarget[], selector: string): Element | undefined =>
  (path as Element[]).find((element) => element.matches?.(selector));
