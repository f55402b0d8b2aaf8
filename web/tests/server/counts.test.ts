// From a click in Chromium to the API of the real server.
import assert from "node:assert/strict";
import { after, before, type TestContext, test } from "node:test";
import type { Browser } from "playwright-core";
import {
  BACK_ENDS,
  type BackEnd,
  launchChromium,
  newPage,
  REAL_PAGES,
  serveSite,
  snippet,
  startHeatlog,
  waitFor,
} from "../support/index.ts";
import { box, html, rows } from "../tracker/visit.ts";

interface Row {
  key: string;
  clicks: number;
  rage: number;
  dead: number;
  errors: number;
  views_clicked: number;
  cells: number[][];
}

let browser: Browser;
before(async () => {
  browser = await launchChromium();
});
after(() => browser.close());

async function setUp(t: TestContext, backEnd: BackEnd, pages?: Record<string, string>) {
  const server = await startHeatlog({ backEnd });
  const site = await serveSite({ snippet: snippet(server.url, "shop.example"), pages });
  const page = await newPage(browser);
  t.after(async () => {
    await page.context().close();
    await Promise.all([site.stop(), server.stop()]);
  });
  await server.addSite("shop.example");
  const read = <T>(what: string, parameters: Record<string, string | number>): Promise<T> =>
    server.api<T>(`sites/shop.example/${what}`, parameters);
  const counted = (views: number, clicks: number) =>
    waitFor(`${views} views and ${clicks} clicks`, async () => {
      const summary = await read<{ views: number; clicks: number }>("summary", {});
      return summary.views === views && summary.clicks === clicks;
    });
  return { page, site: site.url, read, counted };
}

for (const backEnd of BACK_ENDS) {
  test(`${backEnd}: the API returns exactly the clicks and depths of visits to a real page`, async (t) => {
    const { page, site, read, counted } = await setUp(t, backEnd);
    const url = site + REAL_PAGES.admin;
    const cellOf = (pixel: number): number => Math.floor(pixel / 8) * 8 + 4;
    /** Clicks in the middle of the grid cell at that column and row of the element. Returns the page grid's cell. */
    const click = async (selector: string, column: number, row: number): Promise<number[]> => {
      const { x, y, width, height } = await page
        .locator(selector)
        .evaluate((element) => element.getBoundingClientRect().toJSON());
      const point = [Math.round(x + ((column + 0.5) / 32) * width), Math.round(y + ((row + 0.5) / 32) * height)];
      await page.mouse.click(point[0], point[1]);
      return [cellOf(point[0]), cellOf(point[1] + (await page.evaluate(() => scrollY)))];
    };

    await page.goto(`${url}?utm_source=letter`);
    const area = await click("#myAreaChart", 8, 20);
    await click("#myAreaChart", 8, 20);
    await page.mouse.wheel(0, 300);
    await page.waitForFunction("scrollY === 300");
    const pie = await click("#myPieChart", 24, 28);
    await page.goto("about:blank");
    await page.goto(url);
    await click("#myAreaChart", 8, 20);
    await page.goto("about:blank");
    await counted(2, 4);

    const map = await read<{ cells: number[][]; fixed: number[][] }>("clicks", { url, width: 1440 });
    assert.deepEqual(
      [map.cells.toSorted((a, b) => a[0] - b[0]), map.fixed],
      [
        [
          [...area, 3],
          [...pie, 1],
        ],
        [],
      ],
    );
    const { elements } = await read<{ elements: Row[] }>("elements", { url, width: 1440, grid: "click" });
    assert.deepEqual(rows(elements, "key", "clicks", "views_clicked", "cells"), [
      ["#myAreaChart", 3, 2, [[8, 20, 3]]],
      ["#myPieChart", 1, 1, [[24, 28, 1]]],
    ]);
    const { reach } = await read<{ reach: number[][] }>("scroll", { url, width: 1440 });
    assert.deepEqual(reach, [
      [0, 2],
      [904, 1],
      [1200, 0],
    ]);
  });
}

test("the server tells rage, dead and error clicks from ordinary ones", async (t) => {
  const named = (name: string, row: number): string => `data-heatlog-name="${name}" ${box(0, row * 100)}`;
  const { page, site, read, counted } = await setUp(t, "embedded", {
    "/": html(`
      <p ${named("triple-clicked paragraph", 0)}>Some words to select</p>
      <button ${named("stepper", 1)} onclick="this.textContent++">1</button>
      <div ${named("div as a button", 2)} onclick="this.className = 'pressed'"></div>
      <input ${named("field", 3)}>
      <div ${named("decoration", 4)}></div>
      <button ${named("broken button", 5)}>Apply</button>
      <button ${named("throwing button", 6)} onclick="this.append('wait'); setTimeout(() => document.head.appendChild(
        document.createElement('script')).text = 'missing()', 700)"></button>`),
  });
  await page.clock.install({ time: 0 });
  await page.clock.pauseAt(Date.now());
  await page.goto(site);
  for (const [row, clickCount] of [3, 5, 1, 1, 1, 4, 1].entries()) {
    await page.mouse.click(20, row * 100 + 10, { clickCount });
    await page.clock.runFor(2500);
  }
  await counted(1, 16);
  await waitFor("the late error", async () => (await read<{ errors: number }>("summary", {})).errors);

  const { elements } = await read<{ elements: Row[] }>("elements", { url: site });
  assert.deepEqual(rows(elements, "key", "clicks", "rage", "dead", "errors").sort(), [
    ["[broken button]", 4, 4, 4, 0],
    ["[decoration]", 1, 0, 1, 0],
    ["[div as a button]", 1, 0, 0, 0],
    ["[field]", 1, 0, 0, 0],
    ["[stepper]", 5, 0, 0, 0],
    ["[throwing button]", 1, 0, 0, 1],
    ["[triple-clicked paragraph]", 3, 0, 0, 0],
  ]);
});

test("the hash routes and history routes of real apps are pages, and their sections are not", async (t) => {
  const { page, site, read, counted } = await setUp(t, "embedded");
  await page.goto(site + REAL_PAGES.todomvc);
  await page.fill("#new-todo", "Water the fern");
  await page.press("#new-todo", "Enter");
  await page.click("a[href='#/active']");
  await page.waitForSelector("a.selected[href='#/active']");
  await page.goto(site + REAL_PAGES.docsify);
  await page.click("text=write it down");
  await page.waitForSelector("td");
  await page.evaluate("location.hash = 'winter'");
  await page.goto("about:blank");
  await counted(4, 2);
  const { pages } = await read<{ pages: { page: string; views: number; clicks: number }[] }>("pages", {});
  assert.deepEqual(rows(pages, "page", "views", "clicks").sort(), [
    ["127.0.0.1/manual", 1, 1],
    ["127.0.0.1/manual/seasons", 1, 0],
    ["127.0.0.1/todomvc/examples/backbone#/active", 1, 0],
    ["127.0.0.1/todomvc/examples/backbone", 1, 1],
  ]);
});
