// Comparing two variants, and sharing a map.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { newPage, REAL_PAGES, waitFor } from "../support/index.ts";
import { Bench, heatAt, mapFrame, times, type Visit, waitForHeat } from "./support.ts";

const PATH = REAL_PAGES.admin;
const PLANTED = "#alertsDropdown";
const STEADY = "#sidebarToggle";

/** So many views of a variant, of which the first so many click each element. */
function views(variant: string, count: number, planted: number, steady: number): Visit[] {
  const click = (el: string, does: boolean): { el: string; first: 1 }[] => (does ? [{ el, first: 1 }] : []);
  return times(count, (view) => ({
    variant,
    clicks: [...click(PLANTED, view < planted), ...click(STEADY, view < steady)],
  }));
}

const bench = new Bench();
before(async () => {
  await bench.start();
  // B has twice A's traffic and twice its rate on one element. C differs from A as chance would have it.
  await bench.visit(PATH, [
    ...views("A", 300, 30, 60),
    ...views("B", 600, 120, 120),
    ...views("C", 300, 35, 54),
    ...views("D", 6, 3, 0),
  ]);
});
after(() => bench.stop());

test("a planted effect is found, side by side on one scale and in the difference map", async () => {
  const { page } = bench;
  const first = await bench.openMap(PATH, { compare: "variant", variant: "A", variant2: "B" });
  await page.getByRole("heading", { name: "1 element clearly changed" }).waitFor();
  await page.getByRole("row", { name: /alertsDropdown 10\.0% → 20\.0% .* Higher/ }).waitFor();
  await page.getByRole("row", { name: /sidebarToggle 20\.0% → 20\.0% .* No clear change/ }).waitFor();

  const second = await mapFrame(page, 1);
  const [steadyFirst, steadySecond] = [await waitForHeat(first, STEADY), await waitForHeat(second, STEADY)];
  assert.ok(Math.abs(steadyFirst[1] - steadySecond[1]) < 12, "equal rates have one colour, whatever the traffic");
  assert.ok((await waitForHeat(second, PLANTED))[1] > (await waitForHeat(first, PLANTED))[1] + 50);
  await first.evaluate(() => scrollTo(0, 300));
  await second.waitForFunction(() => scrollY === 300);

  await page.getByLabel("Difference").check();
  await page.getByText("Variant B less Variant A").waitFor();
  const both = await mapFrame(page);
  await waitFor("a gain on one element and nothing on the other", async () => {
    const [[red, , blue, alpha], steady] = [await heatAt(both, PLANTED), await heatAt(both, STEADY)];
    return alpha > 100 && red > blue + 100 && steady[3] === 0;
  });
});

test("chance is not called an effect, and a small sample is called small", async () => {
  const { page } = bench;
  await page.getByLabel("Other variant").selectOption("C");
  await page.getByRole("heading", { name: "No element clearly changed" }).waitFor();
  await page.getByLabel("Other variant").selectOption("D");
  await page.getByRole("heading", { name: "The sample is too small to tell" }).waitFor();

  await page.getByRole("button", { name: "Compare", exact: true }).click();
  await page.getByRole("button", { name: "With the period before" }).click();
  await page.locator(".pane").first().getByText("No views in these dates").waitFor();
  await waitForHeat(await mapFrame(page, 1), PLANTED);
});

test("a share link shows one map with no account, until it is revoked", async () => {
  const { page } = bench;
  await bench.openMap(PATH, { variant: "A" });
  await page.getByRole("button", { name: "Share" }).click();
  await page.getByLabel("Label").fill("For the agency");
  await page.getByRole("button", { name: "Create link" }).click();
  const link = await page.locator(".copy code").textContent();

  const guest = await newPage(bench.browser);
  await guest.goto(link ?? "");
  await guest.getByRole("heading", { name: "For the agency" }).waitFor();
  await guest.getByText("90 placed · 0 hidden · 0 unmatched").waitFor();
  await waitForHeat(await mapFrame(guest), STEADY);

  await page.getByRole("dialog").getByRole("link", { name: "settings" }).click();
  await page.getByRole("button", { name: "Revoke For the agency" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Revoke" }).click();
  await page.getByText("Nothing is shared").waitFor();

  await guest.getByLabel("Scroll").click();
  await guest.getByRole("heading", { name: "This link no longer works" }).waitFor();
  await guest.reload();
  await guest.getByRole("heading", { name: "This link no longer works" }).waitFor();
  await guest.context().close();
});
