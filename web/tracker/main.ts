// The entry point of hl.js. It tracks, or loads the owner's overlay instead, or does nothing at all.
import { holding, listenForClicks } from "./clicks.ts";
import { beside, guarded, now, on, script } from "./host.ts";
import { waiting } from "./outbox.ts";
import { listenForReactions, noteReaction, observeShadowRoots } from "./reactions.ts";
import { listenForReading, sample } from "./reading.ts";
import { listenForRests } from "./rests.ts";
import { type Command, draft, endView, followAddress, lastSent, noteActivity, obey, send } from "./view.ts";

const TICK_MS = 1000;
/** Even a hidden tab ticks once a minute. After a longer gap, the machine has slept or its clock was set. */
const SLEEP_MS = 120_000;
/** How long a new view waits for the site to label it. */
const LABEL_DELAY_MS = 900;
/** How long a new depth waits for company, and how long attention and rests do. */
const DEPTH_DELAY_MS = 3000;
const QUIET_DELAY_MS = 20_000;

let isVisible = !document.hidden;
let lastTick = now();

const tick = (): void => {
  if (now() - lastTick > SLEEP_MS || now() < lastTick) endView();
  lastTick = now();
  followAddress();
  if (!isVisible) return;
  if (!draft) noteActivity();
  sample();
  if (!draft || holding) return;
  if (!draft.seq) observeShadowRoots(document);
  const delay = !draft.seq ? LABEL_DELAY_MS : draft.depth > draft.prev ? DEPTH_DELAY_MS : QUIET_DELAY_MS;
  if (draft.clicks[0] || now() - lastSent > delay) send();
};

/** A hidden tab may be closed or killed with no further event, so everything goes out now. */
const onVisibility = ({ type }: Event): void => {
  if (isVisible) sample();
  isVisible = type !== "pagehide" && !document.hidden;
  for (const retry of [...waiting]) retry();
  if (isVisible) noteActivity();
  else send();
  if (type === "pagehide") endView();
};

const followHistory = (): void => {
  for (const method of ["pushState", "replaceState"] as const) {
    const original = history[method];
    history[method] = (...parameters) => {
      original.apply(history, parameters);
      guarded(() => {
        noteReaction();
        followAddress(method === "replaceState");
        if (!draft) noteActivity();
      })();
    };
  }
};

const loadOverlay = (): void => {
  const overlay = document.createElement("script");
  overlay.nonce = script.nonce;
  overlay.src = beside("overlay.js");
  document.head.append(overlay);
};

guarded(() => {
  const page = window as { heatlogQueue?: Command[] };
  page.heatlogQueue ??= [];
  const queue = page.heatlogQueue;
  // The snippet is on the page twice, and the first copy has taken the queue.
  if (queue.push !== [].push) return;
  queue.push = () => 0;
  if (/^heatlog:/.test(window.name) || /#heatlog=/.test(location.href)) return loadOverlay();
  if ((navigator as { globalPrivacyControl?: boolean }).globalPrivacyControl) return;

  // All of the waiting commands come before the view, so that an opt-out among them means that there is none.
  queue.forEach(guarded(obey));
  queue.push = guarded((command: Command) => {
    obey(command);
    if (!draft) noteActivity();
  }) as Command[]["push"];
  listenForReactions();
  listenForClicks();
  listenForRests();
  listenForReading();
  followHistory();
  on("visibilitychange pagehide pageshow", onVisibility);
  setInterval(guarded(tick), TICK_MS);
  noteActivity();
})();
