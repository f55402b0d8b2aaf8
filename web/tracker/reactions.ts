// Whether, and how soon, the page answers a click. It reports that something changed, never what.
import type { Click } from "./beacon.ts";
import { guarded, now, on } from "./host.ts";
import { began, draft, lastActive, viewClicks } from "./view.ts";

/** How long a click is watched. */
export const WATCH_MS = 1000;
/** A node that changes while the visitor does nothing, and goes on at least this often, is a clock or a ticker. */
const RESTLESS_MS = 3000;

const lastRestless = new WeakMap<Node, number>();
let reactedSincePress: boolean;
/** What happens while a click's own handlers run, however slow they are, belongs to that click alone. */
let justClicked: Click | undefined;

const sinceClick = (click: Click): number => now() - began - click.t;

export const noteReaction = (): void => {
  reactedSincePress = true;
  for (const click of justClicked ? [justClicked] : (draft?.clicks ?? [])) click.react ??= sinceClick(click);
};

const observer = new MutationObserver(
  guarded((records: MutationRecord[]) => {
    for (const { target } of records.slice(0, 40)) {
      const isRestless = now() - lastActive > WATCH_MS || now() - (lastRestless.get(target) as number) < RESTLESS_MS;
      if (isRestless && !justClicked) lastRestless.set(target, now());
      else noteReaction();
    }
  }),
);

/** An observer does not see into shadow roots by itself. */
export const observe = (root: Node): void =>
  observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });

export const observeShadowRoots = (scope: ParentNode): void => {
  for (const { shadowRoot } of scope.querySelectorAll("*")) {
    if (shadowRoot) observeShadowRoots(shadowRoot);
  }
  observe(scope);
};

export const watch = (click: Click, isAnswered: unknown): void => {
  // Many menus open as the button goes down.
  if (isAnswered || reactedSincePress) click.react = 0;
  justClicked = click;
  setTimeout(() => {
    justClicked = undefined;
  }, 20);
  setTimeout(() => {
    click.react ??= -1;
  }, WATCH_MS);
};

const noteError = (): void => {
  const click = viewClicks.at(-1);
  if (!click || "error" in click || sinceClick(click) > WATCH_MS) return;
  click.error = sinceClick(click);
  if (!draft?.clicks[0]) draft?.clicks.push({ ...click, late: 1 });
};

export const listenForReactions = (): void => {
  on("pointerdown keydown", () => {
    reactedSincePress = false;
  });
  on("input submit invalid toggle play copy pagehide", noteReaction);
  // Focus that moves to a field is an answer. So is a dialog, a file picker or a new tab, which takes the window's.
  on("focus", ({ target }) => (target as Element).matches(":read-write") && noteReaction());
  on("blur", ({ target }) => target === window && noteReaction());
  // A picture that fails to load is an `error` too, but of its element.
  on("error unhandledrejection", ({ target }) => target === window && noteError());
  // A script's move to a slow server shows nothing else for a while.
  on("navigate", noteReaction, (window as { navigation?: EventTarget }).navigation);
};
