// The overlay's entry. The tracker loads it only in a frame or tab that the dashboard opened, and the snapshot
// viewer loads it too, so a visitor never fetches it.

import { serveDashboard } from "./frame.ts";
import { openToolbar } from "./tab.tsx";

const script = document.currentScript as HTMLScriptElement;
const base = new URL(".", script.src);
const snippet = document.querySelector<HTMLScriptElement>("script[data-site]");

function start(): void {
  // Behind a first-party proxy the script's origin is the site's own, so the snippet names the dashboard's.
  if (parent !== window) serveDashboard(new URL(snippet?.dataset.dashboard ?? base).origin);
  else if (!("snapshotViewer" in script.dataset)) openToolbar(base.href);
}

if (document.readyState === "loading") addEventListener("DOMContentLoaded", start);
else start();
