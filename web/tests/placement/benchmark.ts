// Real clicks on real pages at some widths of a band go through the real server, and are drawn at another width.
// The pixel method, which scales x to the width and keeps y, draws the same clicks.
import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import type { Cell } from "../../shared/place.ts";
import {
  type Heatlog,
  launchChromium,
  newPage,
  REAL_PAGES,
  serveSite,
  snippet,
  startHeatlog,
  waitFor,
} from "../support/index.ts";
import { injectShared } from "../support/inject.ts";
import { startProxy } from "../support/proxy.ts";
import { type Address, aim, holdStill, type Score, score, type Trial } from "./in-page.ts";

export const BANDS = {
  phone: { clickedAt: [360, 430], drawnAt: 390 },
  tablet: { clickedAt: [780, 1000], drawnAt: 820 },
  desktop: { clickedAt: [1280, 1920], drawnAt: 1440 },
};

export interface Result extends Score {
  page: string;
  band: string;
}

type RealPage = keyof typeof REAL_PAGES;
const SITE = "pages.example";
/** By default, the server leaves a view's further clicks on one spot off the map. */
const REPEAT_LIMIT = 10;
const READY: Record<RealPage, string> = {
  admin: ".chartjs-render-monitor",
  material: ".mdl-layout.is-upgraded",
  rapidoc: "api-request button",
  todomvc: "#new-todo",
  docsify: ".markdown-section h2",
};

function seededRandom(): () => number {
  let state = 1;
  return () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
}

async function open(page: Page, site: string, name: RealPage, width: number): Promise<void> {
  await page.setViewportSize({ width, height: 800 });
  await page.goto(site + REAL_PAGES[name]);
  await page.locator(READY[name]).first().waitFor({ state: "attached" });
  if (name === "todomvc" && (await page.locator("#todo-list li").count()) === 0) {
    for (const task of ["Water the fern", "Repot the fig", "Buy compost"]) {
      await page.fill("#new-todo", task);
      await page.press("#new-todo", "Enter");
    }
  }
  await page.evaluate("document.fonts.ready.then(() => document.getAnimations().forEach((motion) => motion.cancel()))");
}

async function clickAround(page: Page, count: number, random: () => number): Promise<Address[]> {
  await page.evaluate(holdStill);
  for (let made = 0; made < count; ) {
    const point = await page.evaluate(aim, Array.from({ length: 5 }, random));
    if (!point) continue;
    await page.mouse.click(...point);
    made++;
  }
  return page.evaluate("clicked");
}

async function fetchMap(server: Heatlog, url: string, width: number, clicks: number) {
  type Table = { clicks: number; elements: { key: string; cells: Cell[] }[] };
  const table = await waitFor(`${clicks} clicks on ${url}`, async () => {
    const answer = await server.api<Table>(`sites/${SITE}/elements`, { url, width, grid: "click" });
    return answer.clicks === clicks ? answer : undefined;
  });
  type Loose = { cells: Cell[]; fixed: Cell[]; reference_width: number };
  const loose = await server.api<Loose>(`sites/${SITE}/clicks`, { url, width, part: "loose" });
  return { elements: table.elements, loose: loose.cells, fixed: loose.fixed, referenceWidth: loose.reference_width };
}

export async function runBenchmark(bands: (keyof typeof BANDS)[], clicksPerWidth: number): Promise<Result[]> {
  const server = await startHeatlog();
  const proxy = await startProxy(server.url);
  const tracked = await serveSite({ snippet: snippet(proxy.url, SITE) });
  // An empty script keeps every element's place among its siblings.
  const untracked = await serveSite({ snippet: "<script></script>" });
  const browser = await launchChromium();
  try {
    await server.addSite(SITE);
    const page = await newPage(browser);
    const random = seededRandom();
    const results: Result[] = [];
    for (const name of Object.keys(REAL_PAGES) as RealPage[]) {
      for (const band of bands) {
        const { clickedAt, drawnAt } = BANDS[band];
        const made: Trial[] = [];
        for (const viewportWidth of clickedAt) {
          proxy.beacons.length = 0;
          await open(page, tracked.url, name, viewportWidth);
          const addresses = await clickAround(page, clicksPerWidth, random);
          await page.goto("about:blank");
          const sent = () =>
            proxy.beacons
              .toSorted((a, b) => a.seq - b.seq)
              .flatMap(({ clicks }) => clicks)
              .filter(({ late }) => !late);
          await waitFor("the clicks to be accepted", () => sent().length === addresses.length);
          made.push(...sent().map((click, index) => ({ click, address: addresses[index], viewportWidth })));
        }
        const map = await fetchMap(server, tracked.url + REAL_PAGES[name], drawnAt, made.length);
        const trials = made.filter(({ click }) => click.again < REPEAT_LIMIT);
        await open(page, untracked.url, name, drawnAt);
        await injectShared(page);
        const scored = await page.evaluate(score, { map, trials });
        assert.equal(scored.placed + scored.hidden + scored.unmatched, trials.length, `${name} on a ${band}`);
        results.push({ page: name, band, ...scored });
      }
    }
    return results;
  } finally {
    await browser.close();
    await Promise.all([tracked.stop(), untracked.stop(), proxy.stop()]);
    await server.stop();
  }
}

export const sum = (results: Result[], field: "clicks" | "absent" | "byElement" | "byPixel"): number =>
  results.reduce((total, result) => total + result[field], 0);

/** Of the clicks whose element can be seen at the drawn width, the share that a method drew on it. */
export const shareRight = (results: Result[], method: "byElement" | "byPixel"): number =>
  sum(results, method) / (sum(results, "clicks") - sum(results, "absent"));
