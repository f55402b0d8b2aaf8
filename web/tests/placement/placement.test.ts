import assert from "node:assert/strict";
import { test } from "node:test";
import { runBenchmark, shareRight } from "./benchmark.ts";

test("on real pages, at least 99% of clicks are drawn on their element at another width", async (t) => {
  const results = await runBenchmark(["desktop"], 15);
  const [byElement, byPixel] = [shareRight(results, "byElement"), shareRight(results, "byPixel")];
  t.diagnostic(`by element ${byElement.toFixed(3)}, by pixel ${byPixel.toFixed(3)}`);
  assert.ok(byElement >= 0.99, results.flatMap(({ misses }) => misses).join("\n"));
  assert.ok(byPixel < byElement, "the widths differ enough to tell the methods apart");
});
