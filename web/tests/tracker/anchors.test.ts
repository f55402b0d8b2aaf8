// Keys and positions: the heat lands on the element that was clicked.
import assert from "node:assert/strict";
import { test } from "node:test";
import { launchChromium } from "../support/index.ts";
import { injectShared } from "../support/inject.ts";
import { box, rows, tall, visitor } from "./visit.ts";

const visit = visitor(launchChromium);

test("a centred column gives the same key and inner position at any width", async (t) => {
  const { page, clicks } = await visit(
    t,
    `<main style="width:800px;margin:auto"><button style="width:200px;height:40px"></button></main>`,
  );
  await page.mouse.click(290, 10);
  await page.setViewportSize({ width: 2560, height: 800 });
  await page.mouse.click(930, 10);
  assert.deepEqual(rows(await clicks(), "el", "at", "first"), [
    ["main>button", [0.25, 0.25], 1],
    ["main>button", [0.25, 0.25], 0],
  ]);
  await page.setViewportSize({ width: 1920, height: 800 });
  await injectShared(page);
  const { points } = await page.evaluate(() =>
    shared.placeClicks(document, {
      elements: [{ key: "main>button", cells: [[8, 8, 2]] }],
      loose: [],
      fixed: [],
      referenceWidth: 1440,
    }),
  );
  assert.deepEqual(
    points.map(({ x, y }) => [Math.round(x), Math.round(y)]),
    [[613, 11]],
  );
});

test("a sticky header has one key before and after it sticks", async (t) => {
  const { page, clicks, scroll } = await visit(
    t,
    `${tall(100)}<header style="position:sticky;top:0;height:60px"></header>${tall(3000)}
     <aside style="position:fixed;right:0;bottom:0;width:80px;height:80px"></aside>`,
  );
  await page.mouse.click(640, 130);
  await scroll(1500);
  await page.mouse.click(640, 30);
  await page.mouse.click(1240, 760);
  assert.deepEqual(rows(await clicks(), "el", "at", "y", "fixed"), [
    ["header", [0.5, 0.5], 130, 0],
    ["header", [0.5, 0.5], 30, 1],
    ["aside", [0.5, 0.5], 760, 1],
  ]);
});

test("generated names, state classes and an inserted banner leave a key as it was", async (t) => {
  const { page } = await visit(t, "");
  await injectShared(page);
  const keyIn = (markup: string): Promise<string> =>
    page.evaluate((markup) => {
      document.body.innerHTML = markup;
      return shared.keyOf(document.querySelector("button") as Element);
    }, markup);

  const generated = [
    ":r1:",
    "ember412",
    "css-abodeu",
    "sc-bdVaJa",
    "Card_root__aqeza",
    "kXyZab",
    "_r_a_",
    "svelte-oyuba",
    "qzkrtw",
  ];
  for (const name of generated) {
    assert.equal(
      await keyIn(`<div id="${name}" class="${name}"><button id="${name}x" class="${name}">`),
      "div>button",
      name,
    );
  }
  for (const state of ["active", "is-busy", "open", "selected", "loading", "current", "on"]) {
    assert.equal(await keyIn(`<div class="${state}"></div><div class="${state}"><button>`), "div:2>button", state);
  }
  const anyState = `<div class="menu anything"><ul><li class="whatever"><li class="mine"><button class="picked up">`;
  assert.equal(await keyIn(anyState), "div.menu>ul>li:2>button");
  assert.equal(await keyIn(`<div class="cookies"></div>${anyState}`), "div.menu>ul>li:2>button");
  assert.equal(await keyIn(`<p id="twice"></p><p id="twice"><button>`), "p:2>button");
  assert.equal(await keyIn(`<form id="order"><input name="id"><button>`), "#order>button");
  assert.equal(await keyIn(`<h2 id="hello-jane"><button>`), "h2>button");
});

test("a very deep element has a short key of its own, which finds it again", async (t) => {
  const branch = `<section data-heatlog-name="${"長".repeat(60)}">${'<div class="some-wrapper">'.repeat(60)}<button></button></section>`;
  const { page } = await visit(t, branch + branch.replace(/ data-\S+"/, ""));
  await injectShared(page);
  const problems = await page.evaluate(() => {
    const find = shared.indexElements(document);
    return [...document.querySelectorAll("*")].flatMap((element) => {
      const key = shared.keyOf(element);
      return new Blob([key]).size <= 256 && find(key).length === 1 && find(key)[0] === element ? [] : [key];
    });
  });
  assert.deepEqual(problems, []);
});

test("a name or a control stands for its content, and an ignored subtree sends nothing", async (t) => {
  const { page, pass } = await visit(
    t,
    `<div data-heatlog-name="Offer" ${box(0, 0)}><b ${box(0, 0)}></b></div>
     <a ${box(0, 100)}><i ${box(0, 0)}></i></a>
     <svg ${box(0, 200)}><rect width="200" height="40" /></svg>
     <div data-heatlog-ignore ${box(0, 300)}><button ${box(0, 0)}></button></div>`,
  );
  for (const y of [20, 120, 220, 600, 320]) await page.mouse.click(50, y);
  const beacons = await pass(25_000);
  assert.deepEqual(
    rows(
      beacons.flatMap((beacon) => beacon.clicks),
      "el",
      "y",
    ),
    [
      ["[Offer]", 20],
      ["a", 120],
      ["svg", 220],
      [undefined, 600],
    ],
  );
  assert.deepEqual(
    beacons.flatMap((beacon) => beacon.rests),
    [],
  );
});

test("a scroll container inside a shadow root is found, under a cover too", async (t) => {
  const { pass, scroll } = await visit(
    t,
    `<my-app><template shadowrootmode="open"><main style="height:100vh;overflow:auto">${tall(5000)}</main></template></my-app>
     <div style="position:fixed;inset:0"></div>`,
  );
  await pass(1000);
  await scroll(2000, "main");
  await scroll(0, "main");
  assert.deepEqual(rows(await pass(4000), "depth", "prev"), [
    [800, 0],
    [2800, 800],
  ]);
});

test("a right-to-left page measures from its left edge", async (t) => {
  const { page, clicks } = await visit(
    t,
    `<script>document.dir = "rtl"</script><p style="width:2000px;height:100px;margin:0"></p>`,
  );
  await page.mouse.click(280, 50);
  await page.evaluate("scrollTo(-720, 0)");
  await page.mouse.click(1000, 50);
  assert.deepEqual(rows(await clicks(), "x", "at"), [
    [1000, [0.5, 0.5]],
    [1000, [0.5, 0.5]],
  ]);
});

test("touch and pen are told apart, and pinch zoom moves nothing", async (t) => {
  const { page, pass } = await visit(
    t,
    `<meta name="viewport" content="width=device-width"><button ${box(40, 100, 100)}></button>`,
    {
      context: { viewport: { width: 390, height: 800 }, hasTouch: true, isMobile: true, deviceScaleFactor: 3 },
    },
  );
  const devTools = await page.context().newCDPSession(page);
  await page.touchscreen.tap(90, 120);
  await devTools.send("Emulation.setPageScaleFactor", { pageScaleFactor: 2 });
  assert.equal(await page.evaluate("visualViewport.scale"), 2);
  for (const type of ["mousePressed", "mouseReleased"] as const) {
    await devTools.send("Input.dispatchMouseEvent", {
      type,
      x: 90,
      y: 120,
      button: "left",
      clickCount: 1,
      pointerType: "pen",
    });
  }
  const [beacon] = await pass(2000);
  assert.deepEqual(beacon.viewport, [390, 800]);
  assert.deepEqual(rows(beacon.clicks, "by", "x", "y", "at", "again"), [
    [1, 90, 120, [0.5, 0.5], 0],
    [2, 90, 120, [0.5, 0.5], 1],
  ]);
});

test("every click is placed, hidden or unmatched", async (t) => {
  const { page } = await visit(
    t,
    `<p id="plans"><a class="buy">Buy</a></p><input id="toggle" style="opacity:0">
     <nav id="gone" hidden><a>x</a></nav><nav id="faint" style="opacity:0"><a>x</a></nav>
     <nav id="folded" style="height:0;overflow:hidden"><a>x</a></nav>
     <nav id="drawer" style="position:fixed;left:-300px;width:300px"><a>x</a></nav>
     <details id="answer"><a>x</a></details>`,
  );
  await injectShared(page);
  const expected = {
    "#plans>a": "placed",
    "#plans>a.buy": "placed",
    "#toggle": "placed",
    "#gone>a": "hidden",
    "#faint>a": "hidden",
    "#folded>a": "hidden",
    "#drawer>a": "hidden",
    "#answer>a": "hidden",
    "#plans>a:2": "unmatched",
    "(other)": "unmatched",
  };
  const result = await page.evaluate((keys) => {
    const elements = keys.map((key) => ({ key, cells: [[16, 16, 10] as const] }));
    const placement = shared.placeClicks(document, {
      elements,
      loose: [[720, 50, 1]],
      fixed: [],
      referenceWidth: 1440,
    });
    const statuses = Object.fromEntries([...placement.locations].map(([key, { status }]) => [key, status]));
    return [statuses, placement.placed, placement.hidden, placement.unmatched, placement.points.at(-1)];
  }, Object.keys(expected));
  assert.deepEqual(result, [expected, 31, 50, 20, { x: 640, y: 50, count: 1, fixed: false }]);
});

test("a click past the 2,000th sibling is unmatched, and never drawn on another row", async (t) => {
  const { page, clicks } = await visit(t, `<main>${"<p>A row</p>".repeat(2100)}</main>`);
  for (const row of [1999, 2050]) await page.locator("p").nth(row).click();
  const keys = (await clicks()).map(({ el }) => el ?? "");
  assert.deepEqual(keys, ["main>p:2000", "main>p:2001"]);
  await injectShared(page);
  const { placed, unmatched } = await page.evaluate(
    (keys) =>
      shared.placeClicks(document, {
        elements: keys.map((key) => ({ key, cells: [[8, 8, 1]] })),
        loose: [],
        fixed: [],
        referenceWidth: 1440,
      }),
    keys,
  );
  assert.deepEqual([placed, unmatched], [1, 1]);
});
