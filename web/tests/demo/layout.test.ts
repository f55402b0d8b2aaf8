import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { launchChromium } from "../support/index.ts";
import { LAYOUT_FILE, type Layout, measureShop } from "./layout.ts";

test("the generated history's layout is the shop's (if not: npm run demo-layout)", async (t) => {
  const browser = await launchChromium();
  t.after(() => browser.close());
  const measured = await measureShop(browser);
  const lines = (await readFile(LAYOUT_FILE, "utf8")).trim().split("\n");
  const committed = lines.map((line) => JSON.parse(line) as Layout);

  const keys = (layouts: Layout[]) =>
    layouts.map(({ file, viewport, targets }) => [file, viewport, targets.map(([key]) => key)]);
  assert.deepEqual(keys(committed), keys(measured));

  // Machines have different fonts, which wrap a few lines differently.
  for (const [index, layout] of measured.entries()) {
    for (const [position, [key, left, top]] of layout.targets.entries()) {
      const [, committedLeft, committedTop] = committed[index].targets[position];
      const isNear = Math.abs(left - committedLeft) < 60 && Math.abs(top - committedTop) < 60 + top / 20;
      assert.ok(isNear, `${key} of ${layout.file} at ${layout.viewport} has moved to ${left}, ${top}`);
    }
  }
});
