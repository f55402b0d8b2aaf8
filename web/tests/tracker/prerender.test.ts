// Chromium does not prerender for a page that a test tool is attached to, so this one runs by itself and the pages
// steer it.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { findChromium, LOOPBACK_ONLY } from "../support/browser.ts";
import { serveSite, snippet, waitFor } from "../support/index.ts";
import { html, rows, startRecorder } from "./visit.ts";

/** Says that it is ready only if it is being prerendered, and only once a view would have been sent. */
const PRERENDERED = html(`<script>
  if (document.prerendering) onload = () => setTimeout(() => localStorage.setItem(location.pathname, "ready"), 2100);
  document.onprerenderingchange = () => heatlogQueue.push(["variant", "activated"]);
</script>`);

const FIRST = html(`<script type="speculationrules">{ "prerender": [{ "urls": ["/opened", "/unopened"] }] }</script>
<script>
  const waiting = setInterval(() => {
    if (localStorage.length < 2) return;
    clearInterval(waiting);
    location.href = "/opened";
  }, 50);
</script>`);

test("a prerendered page is a view only once it is opened", async (t) => {
  const recorder = await startRecorder();
  const site = await serveSite({
    snippet: snippet(recorder.url, "shop.example"),
    pages: { "/": FIRST, "/opened": PRERENDERED, "/unopened": PRERENDERED },
  });
  const profile = await mkdtemp(join(tmpdir(), "heatlog-prerender-"));
  const flags = ["--headless", "--no-sandbox", "--disable-background-networking", "--remote-debugging-pipe"];
  const browser = spawn(findChromium(), [...flags, LOOPBACK_ONLY, `--user-data-dir=${profile}`, site.url], {
    // The unused pipe keeps the browser open, and ends it if this process dies.
    stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"],
  });
  const exited = once(browser, "exit");
  t.after(async () => {
    browser.kill();
    await Promise.all([exited, site.stop(), recorder.stop()]);
    await rm(profile, { recursive: true, maxRetries: 10 });
  });

  await waitFor("the opened page's view", () => recorder.beacons.some(({ variant }) => variant === "activated"));
  assert.deepEqual(
    rows(
      recorder.beacons.filter(({ seq }) => seq === 0),
      "url",
      "variant",
    ),
    [
      [`${site.url}/`, undefined],
      [`${site.url}/opened`, "activated"],
    ],
  );
});
