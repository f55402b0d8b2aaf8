// Getting beacons to the server, from inside a page that the tracker must not disturb.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { DIST } from "../../build/paths.ts";
import { launchChromium, snippet, waitFor } from "../support/index.ts";
import { box, html, rows, visitor } from "./visit.ts";

const visit = visitor(launchChromium);

test("hl.js is at most 4,096 bytes gzipped", async (t) => {
  const { length } = gzipSync(await readFile(join(DIST, "hl.js")));
  t.diagnostic(`${length} bytes`);
  assert.ok(length <= 4096, `${length} bytes`);
});

test("a beacon is sent again after 503, 429 and a network error, the same but for its age", async (t) => {
  const { page, pass, recorder } = await visit(t, "");
  recorder.statuses[0] = [503, 429, 0];
  await page.mouse.click(10, 10);
  await pass(1100);
  assert.equal((await pass(4800)).length, 1, "Retry-After is honoured");
  for (let step = 0; step < 6; step++) await pass(20_000);
  const sent = (await pass(0)).filter(({ seq }) => seq === 0);
  assert.equal(sent.length, 4);
  for (const [index, attempt] of sent.slice(1).entries()) {
    assert.deepEqual({ ...attempt, age: 0 }, { ...sent[0], age: 0 });
    assert.ok(Number(attempt.age) > Number(sent[index].age));
  }
});

test("a beacon whose body was too slow is sent again", async (t) => {
  const { pass, recorder } = await visit(t, "");
  // Chromium itself tries again after a 408 on a connection that it had used before.
  recorder.statuses[0] = Array(20).fill(408);
  await pass(1100);
  assert.equal((await pass(11_000)).filter(({ seq }) => seq === 0).length, 2);
});

test("a refusal is final, and retries end before the server forgets the beacon", async (t) => {
  const { pass, recorder } = await visit(t, "");
  Object.assign(recorder.statuses, { 0: [400], 1: Array(100).fill(503) });
  for (let step = 0; step < 30; step++) await pass(25_000);
  const beacons = await pass(0);
  assert.equal(beacons.filter(({ seq }) => seq === 0).length, 1);
  const ages = beacons.filter(({ seq }) => seq === 1).map(({ age }) => Number(age));
  assert.ok(ages.length > 2 && Math.max(...ages) - ages[0] < 300_000, String(ages));
});

test("a beacon that waits for its retry goes out when the page is left", async (t) => {
  const { page, pass, recorder, site } = await visit(t, "", { pages: { "/next": html("") } });
  recorder.statuses[0] = [503];
  const [refused] = await pass(1000);
  await page.goto(`${site}/next`);
  await waitFor(
    "the second attempt",
    () => recorder.beacons.filter(({ view, seq }) => view === refused.view && seq === 0).length === 2,
  );
});

test("a long burst is split into beacons that a closing page may still send", async (t) => {
  const { page, pass } = await visit(t, "");
  await page.mouse.click(10, 10, { clickCount: 51 });
  await pass(10);
  await page.mouse.click(10, 10, { clickCount: 9 });
  assert.deepEqual(
    (await pass(2000)).map(({ clicks }) => clicks.length),
    [51, 9],
  );
});

test("it works behind a proxy path and under a strict policy, and gives away no cookie, path or fragment", async (t) => {
  const { page, clicks, recorder, site } = await visit(t, "", {
    path: "/?secret=1#access_token=abc",
    head: (server) => snippet(`${server}/stats`, "shop.example"),
    headers: (server) => ({
      "content-security-policy": `default-src 'none'; script-src ${server}; connect-src ${server}; require-trusted-types-for 'script'`,
      "referrer-policy": "unsafe-url",
      "set-cookie": "session=1",
    }),
  });
  await page.mouse.click(10, 10);
  assert.equal((await clicks()).length, 1);
  assert.deepEqual(rows(recorder.requests, "path"), [["/stats/hl.js"], ["/stats/b"]]);
  assert.deepEqual(recorder.requests[1], { path: "/stats/b", cookie: undefined, referer: `${site}/` });
  assert.equal(recorder.beacons[0].url, `${site}/?secret=1`);
});

test("a page that breaks what the tracker uses sees no error from it", async (t) => {
  const { page, pass } = await visit(t, `<button ${box(0, 0)} onclick="this.title='pressed'"></button>`);
  const errors: Error[] = [];
  page.on("pageerror", (error) => errors.push(error));
  await page.evaluate(`
    heatlogQueue.push(null);
    Element.prototype.getBoundingClientRect = Document.prototype.elementsFromPoint = fetch = () => { throw new Error("broken") };
    history.pushState({ kept: 1 }, "", "/next")`);
  await page.mouse.click(10, 10);
  await pass(5000);
  assert.deepEqual(await page.evaluate("[history.state, document.querySelector('button').title]"), [
    { kept: 1 },
    "pressed",
  ]);
  assert.deepEqual(errors, []);
});

test("loaded as a module, where it cannot find its own tag, it throws nothing", async (t) => {
  const { page, recorder } = await visit(t, "", {
    head: (server) => snippet(server, "shop.example").replace("defer", 'type="module"'),
    setUp: "errors = []; addEventListener('error', ({ message }) => errors.push(message))",
  });
  assert.deepEqual([rows(recorder.requests, "path"), await page.evaluate("errors")], [[["/hl.js"]], []]);
});
