// The page behind the heat: the overlay, snapshots, and what happens when the live page will not show.
import assert from "node:assert/strict";
import { after, afterEach, before, test } from "node:test";
import { gunzipSync } from "node:zlib";
import type { Frame, Page } from "playwright-core";
import type { Schemas } from "../../api/client.ts";
import { rankBackdrops } from "../../dashboard/viewer/backdrop.ts";
import { newPage, REAL_PAGES, serveSite, snippet, waitFor } from "../support/index.ts";
import { Bench, html, mapFrame, readPng, SITE, waitForHeat } from "./support.ts";

const bench = new Bench();
before(() => bench.start());
after(() => bench.stop());
afterEach(() => {
  for (const name of Object.keys(bench.headers)) delete bench.headers[name];
});

async function openOverlay(): Promise<Page> {
  const { page } = bench;
  const [tab] = await Promise.all([
    page.context().waitForEvent("page"),
    page.getByRole("button", { name: "Open overlay" }).click(),
  ]);
  await tab.getByRole("region", { name: "heatlog" }).waitFor();
  return tab;
}

async function takeSnapshot(page: Page): Promise<void> {
  await page.getByRole("button", { name: "Take snapshot" }).click();
  await page.getByText("Snapshot saved").waitFor();
}

test("a page that forbids framing, under a strict policy and behind a login, gets the overlay and a snapshot", async () => {
  const heatlog = bench.server.url;
  bench.headers["x-frame-options"] = "DENY";
  bench.headers["content-security-policy"] =
    `default-src 'self'; script-src 'self' ${heatlog}; connect-src 'self' ${heatlog}`;
  bench.pages["/site.css"] = "#pay { margin: 200px; padding: 20px; background: rgb(1, 2, 3) }";
  bench.pages["/login.js"] = `if (!document.cookie.includes("member=1")) location.replace("/login")`;
  bench.pages["/next"] = html(`<button id="done">Done</button>`);
  bench.pages["/account"] = html(
    `<button id="pay">Pay</button><a href="/next?session=linksecret">Next</a>
    <input aria-label="Card"><textarea aria-label="Note"></textarea><div contenteditable>draftsecret</div>
    <input type="hidden" value="hiddensecret"><p data-heatlog-ignore><a href="mailto:secret" title="secret">privatesecret</a></p>`,
    `<meta name="csrf" content="metasecret"><link rel="stylesheet" href="/site.css"><script src="/login.js"></script>`,
  );
  await bench.page.context().addCookies([{ name: "member", value: "1", url: bench.site.url }]);
  await bench.visit("/account", [{ clicks: [{ el: "#pay", x: 500, y: 500 }] }]);
  await bench.visit("/next", [{ clicks: [{ el: "#done" }] }, {}]);

  const blank = await bench.openMap("/account");
  await bench.page.getByText("The live page is down, forbids framing").waitFor();
  await waitForHeat(blank, [500, 500]);

  const tab = await openOverlay();
  await waitForHeat(tab, "#pay");
  assert.equal(tab.url(), `${bench.site.url}/account`, "the credential leaves the address");
  await tab.getByLabel("Card").fill("cardsecret");
  await tab.getByLabel("Note").fill("notesecret");
  await takeSnapshot(tab);

  await tab.getByRole("link", { name: "Next" }).click();
  await tab.getByText("2 views · 1 click").waitFor();
  await waitForHeat(tab, "#done");
  await tab.getByRole("button", { name: "Close" }).click();
  assert.equal(await tab.locator("heatlog-layer").count(), 0);
  await tab.close();
  assert.equal(await bench.views("/account"), 1, "the owner's tab is no view");

  const frame = await bench.openMap("/account");
  await waitForHeat(frame, "#pay");
  assert.equal(await frame.locator("#pay").evaluate((pay) => getComputedStyle(pay).backgroundColor), "rgb(1, 2, 3)");

  const { snapshots } = await bench.server.api<Schemas["SnapshotList"]>(`sites/${SITE}/snapshots`);
  const stored = await bench.page.request.get(`${heatlog}/api/v1/sites/${SITE}/snapshots/${snapshots[0]?.id}`);
  const text = String(gunzipSync(await stored.body()));
  assert.match(text, /"Pay"/);
  assert.doesNotMatch(text, /secret|hl_[0-9a-f]{8}/);
});

test("the overlay keeps a hash route", async () => {
  const path = `${REAL_PAGES.todomvc}#/active`;
  await bench.visit(path, [{ clicks: [{ el: "#new-todo" }] }]);
  await bench.openMap(path);
  const tab = await openOverlay();
  await waitForHeat(tab, "#new-todo");
  assert.equal(tab.url(), bench.site.url + path);
  await tab.close();
});

test("a snapshot of a real page outlives its site, with its styles, fonts and images", async () => {
  const { page } = bench;
  const lasting = bench.site;
  bench.site = await serveSite({ snippet: snippet(bench.server.url, SITE) });
  await bench.visit(REAL_PAGES.admin, [{ clicks: [{ el: "#sidebarToggle" }] }]);
  const live = await bench.openMap(REAL_PAGES.admin);
  const measure = (): string[] =>
    [...document.querySelectorAll(".card, .nav-item, .fas")].map((element) =>
      JSON.stringify(element.getBoundingClientRect()),
    );
  await live.evaluate(() => document.fonts.ready);
  const layout = await live.evaluate(measure);
  await takeSnapshot(page);
  await bench.site.stop();

  const requests: string[] = [];
  page.on("response", (response) => requests.push(response.url()));
  const frame = await bench.openMap(REAL_PAGES.admin);
  bench.site = lasting;
  await waitForHeat(frame, "#sidebarToggle");
  assert.match((await page.getByLabel("Page behind the heat").locator(":checked").textContent()) ?? "", /^Snapshot of/);
  assert.deepEqual(await frame.evaluate(measure), layout);
  assert.ok(await frame.locator(".img-profile").evaluate((image: HTMLImageElement) => image.naturalWidth > 0));
  assert.deepEqual(
    requests.filter((url) => url.startsWith("http") && !url.startsWith(bench.server.url)),
    [],
  );

  const [sidebar] = (await readPng(page, await bench.download("Export", "as PNG"), [[20, 1000]])).colours;
  assert.ok(
    sidebar && (sidebar[2] as number) > (sidebar[0] as number) + 100,
    `the sidebar is ${sidebar}, and should be blue`,
  );
});

for (const name of ["material", "rapidoc", "docsify"] as const) {
  test(`a snapshot of the real page "${name}" lays out its links and buttons as the page did`, async () => {
    const boxes = (frame: Frame): Promise<string[]> =>
      frame.locator("a:visible, button:visible").evaluateAll((elements) =>
        elements.map((element) => {
          const { x, y, width, height } = element.getBoundingClientRect();
          return [element.localName, ...[x, y, width, height].map(Math.round)].join();
        }),
      );
    await bench.visit(REAL_PAGES[name], [{ clicks: [{}] }]);
    const live = await bench.openMap(REAL_PAGES[name], { backdrop: "live" });
    await waitFor("the page's content", async () => (await boxes(live)).length > 5);
    await takeSnapshot(bench.page);
    const expected = await boxes(live);
    assert.deepEqual(await boxes(await bench.openMap(REAL_PAGES[name])), expected);
  });
}

test("a snapshot keeps shadow roots and adopted styles, runs none of its scripts and has no origin", async () => {
  bench.pages["/scripted"] = html(`<img src="/missing.png" alt="" onerror="window.ran = 'handler'">
    <iframe srcdoc="<script>parent.ran = 'frame'</script>"></iframe><my-card></my-card><script>
    window.ran = "script";
    const root = document.querySelector("my-card").attachShadow({ mode: "open" });
    root.innerHTML = "<button>Inside</button>";
    root.adoptedStyleSheets = [new CSSStyleSheet()];
    root.adoptedStyleSheets[0].replaceSync("button { width: 321px }");
    </script>`);
  await bench.visit("/scripted", [{ clicks: [{ el: "my-card>>button" }] }]);
  await bench.openMap("/scripted");
  await takeSnapshot(bench.page);
  const frame = await bench.openMap("/scripted");
  await waitForHeat(frame, "my-card button");
  assert.equal(await frame.locator("my-card button").evaluate((button: HTMLElement) => button.offsetWidth), 321);

  const seen = await frame.evaluate(() => {
    document.body.append(Object.assign(document.createElement("script"), { text: "window.ran = 'later'" }));
    return {
      ran: Reflect.get(window, "ran"),
      origin: self.origin,
      handlers: document.querySelectorAll("[onerror], [srcdoc]").length,
    };
  });
  assert.deepEqual(seen, { ran: undefined, origin: "null", handlers: 0 });
});

test("a live page that leads to a login is not shown under another page's heat", async () => {
  bench.pages["/members"] = html("", `<script>location.replace("/sign-in")</script>`);
  bench.pages["/sign-in"] = html("<h1>Sign in</h1>");
  await bench.visit("/members", [{ clicks: [{ x: 500, y: 500 }] }]);
  await bench.open({ url: `${bench.site.url}/members` });
  await bench.page.getByText("The live page led to /sign-in.").waitFor();
  await waitForHeat(await mapFrame(bench.page), [500, 500]);
});

test("a visitor never loads the overlay, and a frame on another site is not greeted", async () => {
  bench.pages["/plain"] = html("<button>Plain</button>");
  bench.pages["/framer"] = html(`<script>window.heard = []; onmessage = (event) => heard.push(event.data)</script>
    <iframe name="heatlog:frame" src="/plain"></iframe>`);
  const visitor = await newPage(bench.browser);
  const scripts: string[] = [];
  visitor.on(
    "request",
    (request) => request.resourceType() === "script" && scripts.push(new URL(request.url()).pathname),
  );
  await visitor.goto(`${bench.site.url}/plain`);
  await waitFor("the view", () => bench.views("/plain"));
  assert.deepEqual(scripts, ["/hl.js"]);

  await visitor.goto(`${bench.site.url}/framer`);
  assert.ok(scripts.includes("/overlay.js"));
  await visitor.frames()[1]?.evaluate(() => parent.postMessage("last", "*"));
  await visitor.waitForFunction("heard.includes('last')");
  assert.deepEqual(await visitor.evaluate("heard"), ["last"]);
  await visitor.context().close();
});

test("the backdrop is the one nearest to the period, and of the variant on show", () => {
  const snapshots = [
    ["june-b", "2026-06-20", "B"],
    ["june", "2026-06-10", ""],
    ["january", "2026-01-05", ""],
  ].map(([id, day, variant]) => ({ id, day, variant }) as Schemas["SnapshotInfo"]);
  const order = (from: string, to: string, variant?: string): string =>
    rankBackdrops(snapshots, { site: SITE, url: "/", from, to, variant }, "2026-12-01")
      .map(({ id }) => id)
      .join(" ");
  assert.equal(order("2026-11-01", "2026-12-01"), "live june-b june january none");
  assert.equal(order("2026-01-01", "2026-01-31"), "january june june-b live none");
  assert.equal(order("2026-06-01", "2026-12-01", "A"), "june live january june-b none");
  assert.equal(order("2026-11-01", "2026-12-01", "B"), "june-b live june january none");
});
