// The ways in which a map misleads or fails its reader, and the tools for reading it.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { waitFor } from "../support/index.ts";
import { Bench, heatAt, html, mapFrame, overPage, postVisits, readPng, SITE, times, waitForHeat } from "./support.ts";

const bench = new Bench();
before(() => bench.start());
after(() => bench.stop());

const STYLE = `<style>body { margin: 0; min-height: 3000px }
  .at { position: absolute; width: 120px; height: 40px; border: 0; background: #eee }</style>`;
const button = (id: string, left: number, top: number): string =>
  `<button id="${id}" class="at" style="left: ${left}px; top: ${top}px">The ${id}</button>`;
const BUTTONS = html(button("buy", 200, 200) + button("more", 800, 200) + button("deep", 200, 2400), STYLE);

/** The height of the caption and legend above an exported page. */
const HEADER = 64;

test("spellings of one address are one page, and routing parameters make two", async () => {
  for (const path of ["/a", "/a/", "/a?utm_source=x", "/a?fbclid=1", "/p.php?id=1", "/p.php?id=2"]) {
    await bench.visit(path, [{}]);
  }
  await bench.open({});
  await bench.page.getByRole("row", { name: "127.0.0.1/a 4 " }).waitFor();
  const pages = bench.page.getByRole("table", { name: "Pages" }).getByRole("link");
  assert.deepEqual(await pages.allTextContents(), ["127.0.0.1/a", "127.0.0.1/p.php?id=1", "127.0.0.1/p.php?id=2"]);
  await bench.page.getByLabel("Search pages").fill("id=2");
  await waitFor("the search", async () => (await pages.allTextContents()).join() === "127.0.0.1/p.php?id=2");
});

test("a page 20,000 px tall with a 100vh hero keeps its shape on screen and in its export", async () => {
  bench.pages["/tall"] = html(
    `<div id="hero" style="height: 100vh; background: #008000"></div>
    <div style="height: 19100px; background: #0000ff"></div>${button("last", 200, 19_900)}`,
    STYLE,
  );
  await bench.visit("/tall", [{ page: [1440, 20_000], depth: 20_000, clicks: [{ el: "#last", y: 19_920 }] }]);
  const frame = await bench.openMap("/tall");
  assert.equal(await frame.locator("#hero").evaluate((hero) => hero.clientHeight), 900);
  await bench.page.getByRole("button", { name: "The last" }).click();
  await waitForHeat(frame, "#last");

  const places: [number, number][] = [
    [700, 895],
    [700, 905],
    [700, 19_995],
    [262, 19_921],
  ];
  const png = await bench.download("Export", "Whole page as PNG");
  const { size, colours } = await readPng(
    bench.page,
    png,
    places.map(([x, y]) => [x, y + HEADER]),
  );
  assert.deepEqual(size, [1440, 20_000 + HEADER]);
  assert.deepEqual(colours.slice(0, 3), [
    [0, 128, 0],
    [0, 0, 255],
    [0, 0, 255],
  ]);
  const [red = 0, , blue = 0] = colours[3] ?? [];
  assert.ok(red > blue + 60, `the last button is ${colours[3]}, and should be hot`);
  assert.equal(await bench.views("/tall"), 1, "looking at a page is no view of it");
});

test("heat scrolls with an app shell's pane, stays on its bar, and is exported unrolled", async () => {
  bench.pages["/shell"] = html(
    `<header style="height: 100px">${button("logo", 200, 30)}</header>
    <main style="height: 800px; overflow: auto; position: relative">${button("row", 800, 300)}
    <div style="height: 4000px; background: #0000ff"></div></main>`,
    `${STYLE}<style>body { min-height: 0; height: 100vh; overflow: hidden }</style>`,
  );
  await bench.visit("/shell", [{ clicks: [{ el: "#logo" }, { el: "#row" }] }]);
  const frame = await bench.openMap("/shell");
  await waitForHeat(frame, [860, 420]);
  await frame.locator("main").evaluate((main) => main.scrollTo(0, 200));
  await waitForHeat(frame, [860, 220]);
  await frame.locator("main").evaluate((main) => main.scrollTo(0, 370));
  await waitFor("the row's heat to leave", async () => (await heatAt(frame, [860, 220]))[3] === 0);
  assert.equal((await heatAt(frame, [860, 50]))[3], 0, "the row is under the bar now");
  await waitForHeat(frame, "#logo");

  const { size, colours } = await readPng(bench.page, await bench.download("Export", "as PNG"), [[50, 4090 + HEADER]]);
  assert.deepEqual([size, colours], [[1440, 4100 + HEADER], [[0, 0, 255]]]);
});

test("a sticky header keeps its heat, and hides the heat that scrolls under it", async () => {
  const header = `<header style="position: sticky; top: 0; height: 100px; z-index: 1; background: #fff">${button("menu", 200, 30)}</header>`;
  bench.pages["/sticky"] = html(`<div style="height: 60px"></div>${header}${button("item", 800, 430)}`, STYLE);
  await bench.visit("/sticky", [{ clicks: [{ el: "#menu" }, { el: "#item" }] }]);
  const frame = await bench.openMap("/sticky");
  await waitForHeat(frame, [260, 110]);
  await frame.evaluate(() => scrollTo(0, 400));
  await waitForHeat(frame, [260, 50]);
  assert.equal((await heatAt(frame, "#item"))[3], 0);
});

test("banners and modals can be hidden, and a click in a closed menu is listed and not drawn", async () => {
  bench.pages["/covered"] = html(
    `<nav style="position: fixed; inset: 0 0 auto; height: 50px">Bar</nav>
    <details style="margin: 100px"><summary>Menu</summary><a id="inside" href="/elsewhere">Inside</a></details>
    ${button("buy", 600, 400)}
    <aside style="position: fixed; inset: auto 0 0; height: 200px; background: #fff">We use cookies</aside>
    <dialog>Join us</dialog><script>document.querySelector("dialog").showModal()</script>`,
    `${STYLE}<style>body { overflow: hidden }</style>`,
  );
  await bench.visit("/covered", [{ clicks: [{ el: "#buy" }, { el: "#inside" }, { el: "#inside" }, { el: "#gone" }] }]);
  const { page } = bench;
  const frame = await bench.openMap("/covered");
  await bench.tally("1 placed · 2 hidden · 1 unmatched");
  await page.getByRole("rowheader", { name: "Inside hidden" }).waitFor();
  await page.getByRole("rowheader", { name: "#gone unmatched" }).waitFor();
  await waitForHeat(frame, "#buy");
  assert.equal((await heatAt(frame, [2, 2]))[3], 0);

  await page.getByRole("button", { name: "Hide banners" }).click();
  await frame.locator("aside").waitFor({ state: "hidden" });
  await frame.locator("dialog").waitFor({ state: "hidden" });
  assert.ok(await frame.locator("nav").isVisible());
  await page.mouse.move(...(await overPage(page, 900, 600)));
  await page.mouse.wheel(0, 40);
  await frame.waitForFunction(() => scrollY > 0);
  await frame.evaluate(() => scrollTo(0, 0));

  await page.getByLabel("Use page").check();
  // Until the frame hears of the choice, it still takes presses for inspecting.
  await waitFor("the menu to open", async () => {
    await frame.locator("summary").press("Enter");
    return frame.locator("#inside").isVisible();
  });
  await bench.tally("3 placed · 0 hidden · 1 unmatched");
  await waitForHeat(frame, "#inside");
  await frame.locator("#inside").press("Enter");
  await page.getByRole("button", { name: "Hide banners" }).click();
  await frame.locator("aside").waitFor();
  assert.match(frame.url(), /covered$/, "a link does not lead the frame away");
});

test("one visitor's 50 clicks do not drown 170 visitors, and every total agrees", async () => {
  bench.pages["/crowd"] = BUTTONS;
  await bench.visit("/crowd", [
    ...times(5, () => ({ clicks: [{ el: "#deep" }] })),
    ...times(15, () => ({ clicks: [{ el: "#more" }] })),
    ...times(149, (n) => ({ clicks: [{ x: 40 + (n % 20) * 70, y: 460 + Math.floor(n / 20) * 60 }] })),
    { clicks: times(50, (again) => ({ el: "#buy", again })) },
  ]);

  await bench.open({ search: "crowd" });
  await bench.page.getByRole("row", { name: "127.0.0.1/crowd 170 219 " }).getByRole("link").click();
  const frame = await mapFrame(bench.page);
  await bench.tally("179 placed · 0 hidden · 0 unmatched · 40 repeated, left off");
  assert.deepEqual(await bench.page.locator(".panel .figures dd").allTextContents(), ["170", "219", "1.29"]);
  assert.deepEqual(await bench.page.locator(".panel tbody td:nth-child(2)").allTextContents(), ["15", "10", "5"]);
  await bench.page.getByText("Not in the table: 149 clicks with no element").waitFor();

  const [, crowdGreen] = await waitForHeat(frame, "#more");
  const [, loneGreen] = await waitForHeat(frame, "#buy");
  assert.ok(crowdGreen > loneGreen, "15 visitors outshine one");
  await waitForHeat(frame, [44, 460]);

  await bench.page.getByRole("button", { name: "Display" }).click();
  await bench.page.getByLabel("Noise threshold").fill("0.2");
  await waitFor("single clicks to go", async () => (await heatAt(frame, [44, 460]))[3] === 0);
  await waitForHeat(frame, "#more");
});

test("hovering gives figures, a pick finds its row, a drag gives a share, and the address keeps the view", async () => {
  bench.pages["/tools"] = BUTTONS;
  await bench.visit("/tools", [
    ...times(3, () => ({ source: "search", clicks: [{ el: "#buy" }] })),
    { source: "email", depth: 3000, attention: [[0, 900, 8000]], clicks: [{ el: "#more" }] },
  ]);
  const { page } = bench;
  const frame = await bench.openMap("/tools");
  await page.mouse.move(...(await overPage(page, 260, 220)), { steps: 3 });
  await frame.getByText("3 clicks, 75.0% of the map").waitFor();

  await page.mouse.click(...(await overPage(page, 860, 220)));
  await page.getByRole("button", { name: "The more", pressed: true }).waitFor();

  await page.mouse.move(...(await overPage(page, 700, 100)));
  await page.mouse.down();
  await page.mouse.move(...(await overPage(page, 1000, 400)), { steps: 4 });
  await page.mouse.up();
  await page.locator(".panel").getByText("1 click, 25.0% of the map").waitFor();

  await page.getByLabel("Source").selectOption("email");
  await bench.tally("1 placed · 0 hidden · 0 unmatched");
  await page.reload();
  await bench.tally("1 placed · 0 hidden · 0 unmatched");
  await page.getByRole("button", { name: "The more", pressed: true }).waitFor();
  await page.goBack();
  await bench.tally("4 placed · 0 hidden · 0 unmatched");

  await page.getByLabel("Scroll").check();
  await page.getByRole("row", { name: "800 px 100%" }).waitFor();
  await page.getByRole("row", { name: "1,000 px 25.0%" }).getByRole("button").click();
  const scrolled = await mapFrame(page);
  await scrolled.waitForFunction(() => scrollY === 800);
  await waitFor("reach to cool below the fold", async () => {
    const [above, below] = [await heatAt(scrolled, [700, 50]), await heatAt(scrolled, [700, 400])];
    return above[1] > below[1] + 100;
  });
  await page.getByLabel("Attention").check();
  await page.getByRole("row", { name: "Top 2.0 s" }).waitFor();
});

test("a click that arrives while the map is open is ringed, even on a hot spot", async () => {
  bench.pages["/live"] = BUTTONS;
  await bench.visit(
    "/live",
    times(40, () => ({ clicks: [{ el: "#buy" }, { el: "#more" }] })),
  );
  const frame = await bench.openMap("/live");
  await waitForHeat(frame, "#buy");
  const rings = await frame.locator("heatlog-layer").evaluateHandle((layer) => {
    const lefts: number[] = [];
    layer.shadowRoot?.addEventListener("animationstart", ({ target }) => {
      lefts.push(Math.round(Number.parseFloat((target as HTMLElement).style.left)));
    });
    return lefts;
  });
  await bench.visit("/live", [{ clicks: [{ el: "#more" }] }]);
  await bench.tally("81 placed · 0 hidden · 0 unmatched");
  await waitFor("a ring", async () => (await rings.jsonValue()).length);
  assert.deepEqual(await rings.jsonValue(), [862]);
});

test("markup in a key stays text on the page, and a formula stays text in a spreadsheet", async () => {
  bench.pages["/text"] = BUTTONS;
  await bench.visit("/text", [{ clicks: [{ el: "#buy" }, { el: "[<b>bold</b>]" }, { el: "=1+1" }] }]);
  await bench.openMap("/text");
  await bench.page.getByRole("rowheader", { name: "<b>bold</b>" }).waitFor();
  assert.match(String(await bench.download("Export", "Elements as CSV")), /^"?'=1\+1/m);
  assert.equal(JSON.parse(String(await bench.download("Export", "Elements as JSON"))).clicks, 3);
});

test("an empty map says why: no traffic, a filter, another band, the processor, a wrong host", async () => {
  const { page } = bench;
  bench.pages["/quiet"] = BUTTONS;
  const url = `${bench.site.url}/quiet`;
  await bench.visit("/quiet", [{ viewport: [390, 750], page: [390, 3000], clicks: [{ el: "#buy" }] }]);

  await bench.open({ url, from: "2020-01-01", to: "2020-01-31" });
  await page.getByText("No views in these dates").waitFor();
  await bench.open({ url, source: "paid" });
  await page.getByText("No views match the filters").waitFor();
  await bench.open({ url, band: "desktop" });
  await page.getByText("No desktop views").waitFor();
  await page.getByRole("button", { name: "Show phone" }).click();
  await bench.tally("1 placed · 0 hidden · 0 unmatched");

  // A lone server cannot be held behind, so its own answer is given a lag.
  await page.route(`**/sites/${SITE}/status`, async (route) => {
    const status = await bench.server.api<object>(`sites/${SITE}/status`);
    await route.fulfill({ json: { ...status, lag: { records: 1200, seconds: 300 } } });
  });
  await bench.open({ url, band: "tablet" });
  await page.locator(".pane").getByText("Processing is behind: 1,200 beacons waiting.").waitFor();
  await page.unrouteAll({ behavior: "ignoreErrors" });

  assert.equal((await postVisits(bench.server, "https://staging.example/quiet", [{}]))[0]?.status, 403);
  await bench.open({ url, from: "2020-01-01", to: "2020-01-31" });
  await page.locator(".pane").getByText("Refused 1 beacon from staging.example").waitFor();
});
