// When there is a view, when there is a new one, and when there is none.
import assert from "node:assert/strict";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { launchChromium, snippet, waitFor } from "../support/index.ts";
import { box, html, rows, tall, visitor } from "./visit.ts";

const visit = visitor(launchChromium);
const command = (page: Page, ...parts: unknown[]) => page.evaluate(`void heatlogQueue.push(${JSON.stringify(parts)})`);
const withAttribute = (attribute: string) => (server: string) =>
  snippet(server, "shop.example").replace(">", ` ${attribute}>`);

test("the site names a wizard's steps and its variant", async (t) => {
  const { page, pass, views } = await visit(t, `<script>heatlogQueue = [["name", "Delivery"]]</script>`, {
    head: withAttribute('data-variant="A"'),
  });
  await pass(300);
  await command(page, "variant", "B");
  await views();
  await command(page, "variant", "B");
  await command(page, "name", "Payment");
  await views();
  await page.evaluate("history.pushState(null, '', '/thanks')");
  assert.deepEqual(rows(await views(), "name", "variant"), [
    ["Delivery", "B"],
    ["Payment", "B"],
    [undefined, "B"],
  ]);
});

test("nothing is recorded before consent or after an opt-out, and nothing is stored", async (t) => {
  const { page, pass, clicks, recorder } = await visit(t, "", { head: withAttribute('data-consent="wait"') });
  await page.mouse.click(10, 10);
  assert.deepEqual(await pass(5000), []);
  await command(page, "consent", true);
  await page.mouse.click(20, 20);
  recorder.statuses[0] = [503];
  assert.deepEqual(rows(await clicks(), "x"), [[20]]);
  await page.mouse.click(30, 30);
  await command(page, "consent", false);
  await page.mouse.click(40, 40);
  assert.equal((await pass(60_000)).length, 1);
  assert.deepEqual(await page.context().storageState({ indexedDB: true }), { cookies: [], origins: [] });
  assert.equal(await page.evaluate("sessionStorage.length"), 0);
});

test("Global Privacy Control outranks the site's consent", async (t) => {
  const { page, pass } = await visit(t, "", { setUp: "navigator.globalPrivacyControl = true" });
  await command(page, "consent", true);
  await page.mouse.click(10, 10);
  assert.deepEqual(await pass(5000), []);
});

test("the snippet twice is one view, with each click once", async (t) => {
  const { page, clicks, views } = await visit(t, "", { head: (server) => snippet(server, "shop.example").repeat(2) });
  await page.mouse.click(10, 10);
  assert.deepEqual([(await clicks()).length, (await views()).length], [1, 1]);
});

for (const [where, options] of Object.entries({
  "the viewer's frame": { setUp: "window.name = 'heatlog:viewer'" },
  "a page opened from the dashboard": { path: "/#heatlog=credential" },
})) {
  test(`${where} gets the overlay once, and no view`, async (t) => {
    const { page, pass, recorder } = await visit(t, "", {
      ...options,
      head: (server) => snippet(server, "shop.example").repeat(2),
    });
    await waitFor("the overlay", () => page.evaluate("window.overlayLoaded"));
    await command(page, "variant", "B");
    await page.mouse.click(10, 10);
    assert.deepEqual(await pass(5000), []);
    assert.equal(await page.locator("script[src$='/overlay.js']").count(), 1);
    assert.deepEqual(recorder.beacons, []);
  });
}

test("another band, thirty idle minutes and sleep each start a new view", async (t) => {
  const { page, pass, views } = await visit(t, "");
  await page.setViewportSize({ width: 1100, height: 800 });
  await page.mouse.move(1, 1);
  assert.equal((await views()).length, 1);
  await page.setViewportSize({ width: 700, height: 800 });
  await page.mouse.move(2, 2);
  assert.deepEqual(rows(await views(), "viewport"), [[[1100, 800]], [[700, 800]]]);

  // Each jump is one tick, and is too short to be sleep.
  for (let jump = 0; jump < 17; jump++) await page.clock.fastForward(110_000);
  assert.equal((await views()).length, 2);
  await page.mouse.move(3, 3);
  assert.equal((await views()).length, 3);

  await page.clock.fastForward(600_000);
  await pass(1000);
  assert.equal(new Set((await views()).map(({ view }) => view)).size, 4);
});

test("a new page of an app does not inherit the old one's scroll position", async (t) => {
  const { page, pass, scroll, views } = await visit(t, tall(5000));
  await scroll(4000);
  await pass(1900);
  await page.evaluate("history.pushState(null, '', '/next')");
  await pass(200);
  await scroll(2000);
  await scroll(0);
  assert.deepEqual(rows(await views(), "depth"), [[4800], [800]]);
});

test("closing the tab sends the held click and the depth", async (t) => {
  const { page, recorder, scroll } = await visit(t, `${tall(3000)}<p ${box(0, 1000)}></p>`);
  await scroll(1000);
  await page.mouse.click(10, 10);
  await page.close({ runBeforeUnload: true });
  const beacon = await waitFor("the beacon", () => recorder.beacons[0]);
  assert.deepEqual([beacon.depth, rows(beacon.clicks, "el", "y")], [1800, [["p", 1010]]]);
});

test("Back from the page cache is a new view", async (t) => {
  const { page, recorder, site } = await visit(
    t,
    `<a href="/away" ${box(0, 0)}></a><script>addEventListener("pageshow", ({ persisted }) => {
       if (!persisted) return;
       heatlogQueue.push(["variant", "restored"]);
       location.href = "/end";
     })</script>`,
    { pages: { "/away": html("<script>onload = () => history.back()</script>"), "/end": html("") } },
  );
  await page.mouse.click(10, 10);
  await waitFor("the restored page's view", () => recorder.beacons.some(({ variant }) => variant === "restored"));
  const ofFirstPage = recorder.beacons.filter(({ url, seq }) => url === `${site}/` && seq === 0);
  assert.equal(new Set(ofFirstPage.map(({ view }) => view)).size, 2);
});
