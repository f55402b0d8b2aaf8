// Every screen in light, in dark and at phone width: axe finds nothing serious, and nothing overflows.
// With HEATLOG_SCREENSHOTS set to a folder, a picture of each is left there to look at.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, before, test } from "node:test";
import axe from "axe-core";
import type { Page } from "playwright-core";
import { newPage } from "../support/index.ts";
import { Bench, html, mapFrame, SITE, times } from "./support.ts";

const bench = new Bench();
before(async () => {
  await bench.start();
  bench.pages["/shop"] = html(
    `<main style="height: 3000px; padding: 80px"><h1>Shop</h1><button id="buy">Buy</button></main>`,
  );
  const visit = (view: number): object => ({
    variant: view % 2 ? "B" : "A",
    clicks: [{ el: view % 10 === 0 ? "#gone" : "#buy", first: 1, react: -1 }],
  });
  await bench.visit("/shop", times(100, visit));
});
after(() => bench.stop());

const LOOKS = [
  { look: "light", width: 1440, colorScheme: "light" },
  { look: "dark", width: 1440, colorScheme: "dark" },
  { look: "phone", width: 360, colorScheme: "light" },
] as const;

async function check(page: Page, screen: string): Promise<void> {
  await page.evaluate(axe.source);
  for (const { look, width, colorScheme } of LOOKS) {
    await page.setViewportSize({ width, height: 900 });
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
    const folder = process.env.HEATLOG_SCREENSHOTS;
    if (folder) await page.screenshot({ path: join(folder, `${screen}-${look}.png`) });
    // Only colours differ in the dark.
    const options = {
      iframes: false,
      resultTypes: ["violations"],
      ...(look === "dark" && { runOnly: "color-contrast" }),
    };
    const { violations } = await page.evaluate<axe.AxeResults>(`axe.run(${JSON.stringify(options)})`);
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    assert.deepEqual(
      serious.map(({ id, nodes }) => `${id}: ${nodes.map(({ html }) => html)}`),
      [],
      `${screen}, ${look}`,
    );
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width, `${screen}, ${look}: width`);
  }
  await page.setViewportSize({ width: 1440, height: 900 });
}

test("the site's screens", async () => {
  const { page } = bench;
  const url = `${bench.site.url}/shop`;
  await bench.server.run("site", "add", "new.example");
  const screens: [name: string, route: Record<string, string>, ready: string][] = [
    ["overview", {}, "dead clicks in 100 views"],
    ["waiting", { site: "new.example" }, "Waiting for a beacon"],
    ["settings", { screen: "settings" }, "Save rules"],
    ["access", { screen: "access" }, "Actions"],
    ["add-site", { screen: "add-site" }, "Other hosts"],
    ["clicks", { url }, "90 placed"],
    ["scroll", { url, kind: "scroll" }, "Average fold"],
    ["compare", { url, compare: "variant", variant: "A", variant2: "B" }, "Verdict"],
    ["empty", { url, band: "phone" }, "No phone views"],
  ];
  for (const [name, route, ready] of screens) {
    await bench.open(route);
    await page.getByText(ready).first().waitFor();
    await check(page, name);
  }
  await page.getByRole("button", { name: "Share" }).click();
  await check(page, "dialog");
  await page.getByRole("button", { name: "Create link" }).click();
  await page.goto((await page.locator(".copy code").textContent()) ?? "");
  await page.getByText("No views in these dates").waitFor();
  await check(page, "shared");
});

test("signing in, and the overlay", async () => {
  const stranger = await newPage(bench.browser);
  await stranger.goto(bench.server.url);
  await stranger.getByLabel("Password").waitFor();
  await check(stranger, "sign-in");
  await stranger.context().close();

  await bench.openMap("/shop");
  const opening = bench.page.context().waitForEvent("page");
  await bench.page.getByRole("button", { name: "Open overlay" }).click();
  const tab = await opening;
  await tab.getByText("10 unmatched").waitFor();
  await check(tab, "overlay");
  await tab.close();
});

test("a map that loads during a rebuild, fails, and recovers", async () => {
  const { page } = bench;
  let release = (): void => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  await page.route("**/elements?*", (route) => released.then(() => route.abort()));
  // A rebuild of so few beacons would be over before it could be seen.
  const status = await bench.server.api<object>(`sites/${SITE}/status`);
  const rebuild = { generation: 2, done: 400, total: 1000 };
  await page.route("**/status", (route) => route.fulfill({ json: { ...status, stale: true, rebuild } }));
  await bench.open({ url: `${bench.site.url}/shop` });
  await page.getByRole("status").getByText("40.0%").waitFor();
  await page.locator(".panel .loading").waitFor();
  await check(page, "loading");
  release();
  await page.getByRole("alert").getByText("did not answer").waitFor();
  await check(page, "failed");
  await page.unroute("**/elements?*");
  await page.getByRole("button", { name: "Try again" }).click();
  await bench.tally("90 placed · 0 hidden · 10 unmatched");
  await page.unrouteAll({ behavior: "ignoreErrors" });
});

test("the keyboard alone opens a page, changes the dates and the map, and picks an element", async () => {
  const { page } = bench;
  const tabTo = async (name: RegExp): Promise<void> => {
    for (let presses = 0; presses < 60; presses++) {
      await page.keyboard.press("Tab");
      const focused = await page.evaluate(() => {
        const element = document.activeElement;
        return element === document.body ? "" : (element?.closest("label") ?? element)?.textContent;
      });
      if (name.test(focused ?? "")) return;
    }
    assert.fail(`Tab never reached ${name}`);
  };
  await bench.open({});
  await page.getByRole("table", { name: "Pages" }).waitFor();
  await tabTo(/^127.0.0.1\/shop$/);
  await page.keyboard.press("Enter");
  const frame = await mapFrame(page);

  await tabTo(/^Clicks$/);
  await page.keyboard.press("ArrowRight");
  await page.getByRole("table", { name: "Depths" }).waitFor();
  await page.keyboard.press("ArrowLeft");
  await tabTo(/Last 30 days$/);
  await page.keyboard.press("Enter");
  await tabTo(/^Last 7 days$/);
  await page.keyboard.press("Enter");
  await page.getByRole("button", { name: "Dates: Last 7 days" }).waitFor();

  await bench.tally("90 placed · 0 hidden · 10 unmatched");
  await tabTo(/^Skip the page$/);
  await page.keyboard.press("Enter");
  await page.keyboard.press("Tab");
  assert.equal(await page.locator("label:has(:focus)").textContent(), "Inspect");
  await tabTo(/^Buy#buy$/);
  await page.keyboard.press("Space");
  await frame.locator("heatlog-layer .selected").waitFor();
});
