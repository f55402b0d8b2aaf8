// Measures the demo shop, so that its generated history falls on its real elements.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Browser } from "playwright-core";
import { WEB } from "../../build/paths.ts";
import { newPage } from "../support/browser.ts";
import { injectShared } from "../support/inject.ts";

export const LAYOUT_FILE: string = join(WEB, "../cli/src/demo/layout.jsonl");

const FILES = ["index.html", "plant.html", "club.html", "basket.html"];
const VIEWPORTS = [
  { width: 390, height: 750 },
  { width: 820, height: 1100 },
  { width: 1440, height: 800 },
];

/** A key, its box, and the stretch of that box's width that its content covers. */
type Target = [key: string, left: number, top: number, width: number, height: number, from: number, to: number];

export interface Layout {
  file: string;
  viewport: [number, number];
  height: number;
  targets: Target[];
}

function measureTargets(): Target[] {
  return [...document.querySelectorAll("[data-heatlog-name], h1, h2, h3, p")]
    .filter((element) => shared.isShown(element, document.documentElement))
    .map((element) => {
      const box = element.getBoundingClientRect();
      const range = document.createRange();
      range.selectNodeContents(element);
      const content = element.hasChildNodes() ? range.getBoundingClientRect() : box;
      const lengths = [box.left, box.top, box.width, box.height, content.left - box.left, content.right - box.left];
      return [shared.keyOf(element), ...lengths.map(Math.round)] as Target;
    });
}

export async function measureShop(browser: Browser): Promise<Layout[]> {
  const layouts: Layout[] = [];
  const page = await newPage(browser);
  for (const file of FILES) {
    await page.goto(pathToFileURL(join(WEB, "demo", file)).href);
    await injectShared(page);
    for (const viewport of VIEWPORTS) {
      await page.setViewportSize(viewport);
      const height = await page.evaluate(() => document.documentElement.scrollHeight);
      layouts.push({
        file,
        viewport: [viewport.width, viewport.height],
        height,
        targets: await page.evaluate(measureTargets),
      });
    }
  }
  await page.context().close();
  return layouts;
}
