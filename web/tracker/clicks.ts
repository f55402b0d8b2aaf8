// Records the clicks that people make, by any means, and decides when they are sent.
import type { Click } from "./beacon.ts";
import { guarded, nearest, now, on } from "./host.ts";
import { observe, WATCH_MS, watch } from "./reactions.ts";
import { CONTROLS, spotOf } from "./spot.ts";
import { began, draft, findScroller, noteActivity, scroller, send, viewClicks } from "./view.ts";

/** Clicks that the page has answered by now go out early, so that they are on the map within a second. */
const EARLY_MS = 400;
const PROMPT_MS = 300;
/** Browsers allow 64 KiB of requests to outlive a page. */
const MOST_CLICKS = 50;
const MOST_REMEMBERED = 1000;
const SAME_SPOT_PX = 30;

/** What the browser itself answers, and what can answer with no change to the document. */
const ANSWERED =
  'a[href]:not([href="#"],[href^=javascript]),:is(input,select):not(:disabled,[type=button]),label,canvas,video';

let pointerType: string;
let labelled: unknown;
/** Set while unsent clicks wait for a reaction, or for more of their burst. */
export let holding: ReturnType<typeof setTimeout> | undefined;

const release = guarded(() => {
  holding = undefined;
  send();
});

const releaseWhenSettled = (): void => {
  const isSettled = draft?.clicks.every(({ react }) => (react as number) >= 0 && (react as number) < PROMPT_MS);
  holding = setTimeout(release, isSettled ? 0 : WATCH_MS - EARLY_MS + 20);
};

const record = (event: MouseEvent): void => {
  const path = event.composedPath();
  const target = path[0] as Element;
  const byKeyboard = event.type === "click" && !event.detail;
  // The browser passes a label's click on to its field, and clicks a form's button when Enter is pressed in a field.
  if (target === labelled || (byKeyboard && !target.matches(":focus"))) return;
  labelled = (nearest(path, "label") as HTMLLabelElement | undefined)?.control;
  noteActivity();
  if (!draft) return;
  if (!draft.seq || !scroller.isConnected) findScroller();
  observe(target.getRootNode());
  const spot = spotOf(path, !byKeyboard && event);
  if (!spot) return;

  const click: Click = {
    ...spot,
    t: now() - began,
    first: +!viewClicks.find(({ el }) => el === spot.el),
    again: viewClicks.filter(({ x, y }) => Math.hypot(x - spot.x, y - spot.y) < SAME_SPOT_PX).length,
    by: byKeyboard ? 3 : pointerType === "pen" ? 2 : +(pointerType === "touch"),
  };
  if (viewClicks.push(click) > MOST_REMEMBERED) viewClicks.shift();
  draft.clicks.push(click);
  // Angry clicking selects words too. But selecting takes three clicks at most, and not on what looks clickable.
  const selects =
    event.detail < 4 &&
    getSelection()?.type === "Range" &&
    !nearest(path, CONTROLS) &&
    getComputedStyle(target).cursor !== "pointer";
  for (const pressed of draft.clicks.slice(-event.detail || -1))
    pressed.text = +(selects || target.matches(":read-write"));
  watch(click, nearest(path, ANSWERED));
  clearTimeout(holding);
  holding = draft.clicks[MOST_CLICKS] ? setTimeout(release) : setTimeout(releaseWhenSettled, EARLY_MS);
};

export const listenForClicks = (): void => {
  on("pointerdown keydown", (event: PointerEvent) => {
    pointerType = event.pointerType;
    labelled = undefined;
  });
  on("click", record);
  // Two presses that make no `click`: the middle button on a link, and any on a disabled control.
  on("pointerup", (event: MouseEvent) => {
    const selector = ["button:disabled,input:disabled", "a[href]"][event.button];
    if (selector && nearest(event.composedPath(), selector)) record(event);
  });
};
