import assert from "node:assert/strict";
import { test } from "node:test";
import type { Cell } from "../../shared/place.ts";
import { launchChromium, newPage, startHeatlog, waitFor } from "../support/index.ts";
import { injectShared } from "../support/inject.ts";

type Table = { views: number; elements: { key: string; clicks: number; cells: Cell[] }[] };

test("the demo's history falls on the shop, and a real click joins it", async (t) => {
  const server = await startHeatlog({ demo: true });
  const browser = await launchChromium();
  t.after(async () => {
    await browser.close();
    await server.stop();
  });
  const url = await server.link("Demo shop");
  const table = () => server.api<Table>("sites/demo/elements", { url, width: 1440, grid: "click" });
  await waitFor("the history up to today", async () => {
    const { by_day } = await server.api<{ by_day: { views: number }[] }>("sites/demo/summary", { url });
    return by_day.slice(0, -1).every(({ views }) => views > 100);
  });

  const page = await newPage(browser);
  const problems: string[] = [];
  page.on("console", (message) => problems.push(message.text()));
  page.on("request", (request) => request.url().startsWith(server.url) || problems.push(request.url()));
  await page.goto(url);
  await injectShared(page);
  const { elements } = await table();
  const placement = await page.evaluate((elements) => {
    const { placed, hidden, unmatched } = shared.placeClicks(document, {
      elements,
      loose: [],
      fixed: [],
      referenceWidth: 1440,
    });
    return { isFull: placed > 1000, hidden, unmatched };
  }, elements);
  assert.deepEqual(placement, { isFull: true, hidden: 0, unmatched: 0 });

  // No generated visitor clicks this.
  await page.click("aside");
  await waitFor("the click", async () =>
    (await table()).elements.some(({ key, clicks }) => key === "aside" && clicks === 1),
  );
  assert.deepEqual(problems, []);
});
