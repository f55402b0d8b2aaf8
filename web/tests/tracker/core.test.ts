// What must hold in every browser.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { launchChromium, launchFirefox, waitFor } from "../support/index.ts";
import { box, html, rows, tall, visitor } from "./visit.ts";

for (const [name, launch] of Object.entries({ Chromium: launchChromium, Firefox: launchFirefox })) {
  describe(name, () => {
    const visit = visitor(launch);

    test("a view reports its clicks, its depth and the depth that it reported before", async (t) => {
      const { page, pass, scroll, site, recorder } = await visit(
        t,
        `${tall(3000)}<p id="plans"><button ${box(100, 1200)}></button>`,
      );
      await pass(1000);
      await scroll(1000);
      await page.mouse.click(150, 230);
      const [first, second] = await pass(2000);
      assert.deepEqual(rows([first, second], "site", "url", "seq", "prev", "depth", "viewport"), [
        ["shop.example", `${site}/`, 0, 0, 800, [1280, 800]],
        ["shop.example", `${site}/`, 1, 800, 1800, [1280, 800]],
      ]);
      assert.equal(first.view, second.view);
      assert.deepEqual(second.clicks, [
        {
          t: 1000,
          x: 150,
          y: 1230,
          el: "#plans>button",
          at: [0.25, 0.75],
          fixed: 0,
          first: 1,
          again: 0,
          by: 0,
          text: 0,
          react: -1,
        },
      ]);
      assert.deepEqual(recorder.beacons, [first, second]);
    });

    test("an app shell has true depth and positions, and its bar stays put", async (t) => {
      const { page, pass, scroll } = await visit(
        t,
        `<div style="height:100vh;display:flex;flex-direction:column"><header style="flex:0 0 100px"></header>
         <main style="overflow:auto;position:relative">${tall(4000)}<button ${box(100, 1200)}></button></main></div>`,
      );
      assert.equal((await pass(1000))[0].depth, 800);
      await scroll(1000, "main");
      await page.mouse.click(200, 320);
      await page.mouse.click(600, 50);
      const [, beacon] = await pass(2000);
      assert.deepEqual([beacon.depth, beacon.page[1]], [1800, 4100]);
      assert.deepEqual(rows(beacon.clicks, "el", "x", "y", "fixed"), [
        ["div>main>button", 200, 1320, 0],
        ["div>header", 600, 50, 1],
      ]);
    });

    test("a button in an open shadow root is anchored, and its answer there is seen", async (t) => {
      const { page, clicks } = await visit(
        t,
        `<my-card><template shadowrootmode="open"><button onclick="this.title='x'"><b>Buy</b></button></template></my-card>`,
      );
      await page.click("b");
      assert.deepEqual(rows(await clicks(), "el", "react"), [["my-card>>button", 0]]);
    });

    test("Enter counts at the centre; a script's click and a label's echo do not count", async (t) => {
      const { page, clicks } = await visit(
        t,
        `<form onsubmit="return false"><input id="words"><button ${box(100, 200)}></button></form>
         <label for="agree" ${box(100, 300)}>I agree</label><input id="agree" type="checkbox">`,
      );
      await page.evaluate("document.querySelector('button').click(); document.querySelector('label').click()");
      await page.press("#words", "Enter");
      await page.press("button", "Enter");
      await page.mouse.click(110, 310);
      assert.deepEqual(rows(await clicks(), "el", "x", "y", "at", "by"), [
        ["form>button", 200, 220, [0.5, 0.5], 3],
        ["label", 110, 310, [0.05, 0.25], 0],
      ]);
    });

    test("a press on a disabled button counts once, and goes unanswered", async (t) => {
      const { page, clicks } = await visit(t, `<button disabled ${box(0, 0)}><span ${box(0, 0, 50)}></span></button>`);
      await page.mouse.click(20, 20);
      await page.mouse.click(150, 20);
      assert.deepEqual(rows(await clicks(), "el", "react"), [
        ["button", -1],
        ["button", -1],
      ]);
    });

    test("a click on a link that leaves at once arrives, with the depth", async (t) => {
      const { page, recorder, scroll } = await visit(t, `${tall(3000)}<a href="/next" ${box(0, 900)}>Next</a>`, {
        pages: { "/next": html("") },
      });
      await scroll(700);
      await page.mouse.click(10, 210);
      const beacon = await waitFor("the beacon", () => recorder.beacons[0]);
      assert.deepEqual([beacon.seq, beacon.depth, rows(beacon.clicks, "el", "react")], [0, 1500, [["a", 0]]]);
    });

    test("pushState and #/route are new pages; #section and a rewritten query are not", async (t) => {
      const { page, views, site } = await visit(t, "");
      for (const step of [
        "history.replaceState(null, '', '/?q=shoes')",
        "location.hash = 'section'",
        "history.pushState(null, '', '/cart')",
        "history.pushState(null, '', '/cart')",
        "location.hash = '/step'",
        "history.replaceState(null, '', '/done')",
      ]) {
        await page.evaluate(step);
        await views();
      }
      assert.deepEqual(rows(await views(), "url", "source"), [
        [`${site}/`, "direct"],
        [`${site}/cart`, "internal"],
        [`${site}/cart#/step`, "internal"],
        [`${site}/done`, "internal"],
      ]);
    });
  });
}
