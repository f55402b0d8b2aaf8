// The current page view: when one begins and ends, and the beacon that is being filled for it.
// A view exists only while the visitor allows it, and begins only once the page can be seen.
import { pageSize, scrollContainer } from "../shared/page.ts";
import type { Beacon, Click, Source } from "./beacon.ts";
import { now, script } from "./host.ts";
import { deliver } from "./outbox.ts";
import { sourceOfVisit } from "./source.ts";

const IDLE_MS = 1_800_000;

/** The beacon being filled, if there is a view. */
export let draft: Beacon | undefined;
/** The view's clicks, sent or not. */
export let viewClicks: Click[];
export let scroller: Element;
export let began: number;
export let lastSent: number;
export let lastActive: number;

let isAllowed = script.dataset.consent !== "wait";
const labels: Pick<Beacon, "name" | "variant"> = { variant: script.dataset.variant?.slice(0, 40) };
let source: Source = sourceOfVisit();
let knownAddress: string;

/** A fragment counts only if it is a route. Any other stays in the browser. */
const address = (): string => location.href.replace(/#(?![!/].).*/, "");
const withoutQuery = (url: string): string => url.replace(/\?[^#]*/g, "");

/** Pinch zoom shrinks `innerWidth` in some browsers, and changes no layout. */
const viewportWidth = (): number => Math.max(innerWidth, document.documentElement.clientWidth);
const bandOf = (width: number): number => (width < 640 ? 0 : width < 1024 ? 1 : 2);

export const findScroller = (): Element => {
  scroller = scrollContainer(document);
  return scroller;
};

/** Sends what is new, if anything is. */
export const send = (): void => {
  if (!draft) return;
  if (draft.depth > draft.prev || draft.clicks[0] || draft.rests[0] || draft.attention[0]) {
    // A copy, because a retry must not show what has been learned about a click since.
    deliver(structuredClone(draft), began, () => isAllowed);
    draft = { ...draft, seq: draft.seq + 1, prev: draft.depth, clicks: [], rests: [], attention: [] };
    lastSent = now();
  }
};

export const endView = (): void => {
  send();
  draft = undefined;
};

/** Notices a move to another page of a single-page app. Rewriting only the query, as a search box does, is none. */
export const followAddress = (replaced?: boolean): void => {
  if (
    knownAddress &&
    (replaced ? withoutQuery(address()) !== withoutQuery(knownAddress) : address() !== knownAddress)
  ) {
    endView();
    labels.name = undefined;
    source = "internal";
  }
  knownAddress = address();
};

/** The visitor did something. Makes sure that there is a view for it, and that it is the right one. */
export const noteActivity = (): void => {
  followAddress();
  if (draft && (now() - lastActive > IDLE_MS || bandOf(viewportWidth()) !== bandOf(draft.viewport[0]))) endView();
  if (draft) draft.viewport = [viewportWidth(), innerHeight];
  lastActive = now();
  // A prerendered page is hidden too.
  if (draft || !isAllowed || document.hidden || !innerHeight) return;
  began = lastSent = now();
  viewClicks = [];
  draft = {
    ...labels,
    site: script.dataset.site as string,
    url: knownAddress.slice(0, 2048),
    view: Math.random().toString(36).slice(2),
    source,
    viewport: [viewportWidth(), innerHeight],
    page: pageSize(findScroller()),
    depth: innerHeight,
    seq: 0,
    prev: 0,
    clicks: [],
    rests: [],
    attention: [],
  };
};

export type Command = [command: "consent", granted: boolean] | [command: "name" | "variant", label?: string];

/** Runs one of the site's own commands. */
export const obey = ([command, value]: Command): void => {
  followAddress();
  if (command === "consent") {
    isAllowed = value;
    if (!value) draft = undefined;
    return;
  }
  const label = `${value ?? ""}`.slice(0, 40);
  if (label === (labels[command] ?? "")) return;
  labels[command] = label;
  // A view that nothing is known of yet is the same view, labelled a moment late.
  if (draft?.seq || draft?.clicks[0]) send();
  draft = undefined;
};
