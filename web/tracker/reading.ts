// How far down the page the visitor gets, and how long each stretch of it is in front of them.
import { pageSize } from "../shared/page.ts";
import { now, on } from "./host.ts";
import { noteReaction } from "./reactions.ts";
import { began, draft, findScroller, lastActive, noteActivity, scroller } from "./view.ts";

/** With no input for this long, the visitor is no longer taken to be reading. */
const ACTIVE_MS = 30_000;
/** After a move within an app, the old page's scroll position lingers until the router resets it. */
const SETTLE_MS = 500;
/** A longer gap between samples means that the page was frozen. */
const LONGEST_SAMPLE_MS = 2000;

let lastSample = 0;
let followed: Element;

/** Safari scrolls past the top. */
const visibleTop = (): number => Math.round(Math.max(0, scroller.scrollTop));

const measureDepth = (): void => {
  if (!draft || !scroller.isConnected || (draft.source === "internal" && now() - began < SETTLE_MS)) return;
  draft.page = pageSize(scroller);
  draft.depth = Math.max(draft.depth, Math.min(draft.page[1], visibleTop() + innerHeight));
};

const onScroll = (): void => {
  noteReaction();
  measureDepth();
};

/** Takes the depth now, and credits the time since the last sample to what is in view. */
export const sample = (): void => {
  if (!draft) return;
  // Scroll events do not leave a shadow root.
  if (followed !== findScroller()) on("scroll", onScroll, scroller);
  followed = scroller;
  measureDepth();
  const top = visibleTop();
  const spent = Math.min(LONGEST_SAMPLE_MS, Math.max(0, now() - Math.max(lastSample, began)));
  const latest = draft.attention.at(-1);
  lastSample = now();
  if (now() - lastActive > ACTIVE_MS) return;
  if (latest?.[0] === top) latest[2] += spent;
  else draft.attention.push([top, top + innerHeight, spent]);
};

export const listenForReading = (): void => {
  // Time while hidden is not attention.
  on("visibilitychange", () => {
    if (!document.hidden) lastSample = now();
  });
  on("scroll", onScroll);
  on("pointermove pointerdown keydown wheel resize popstate", noteActivity);
};
