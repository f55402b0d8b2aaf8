// Nothing that identifies a visitor reaches the journal, the store or the logs.
import assert from "node:assert/strict";
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { Decompress } from "fzstd";
import { launchChromium, newPage, serveSite, snippet, startHeatlog, waitFor } from "../support/index.ts";
import { startProxy, VISITOR_ADDRESS } from "../support/proxy.ts";
import { html } from "../tracker/visit.ts";

const TOKEN = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiI0MiJ9.c2VjcmV0LXNpZ25hdHVyZS1vZi10b2tlbg";
const SECRETS = {
  "typed text": "quokkatyped",
  "a password": "quokkapassword",
  "the page's text": "quokkashown",
  "an error's message": "quokkathrown",
  "an e-mail address in the path": "quokkapath",
  "an e-mail address in a kept parameter": "quokkaparameter",
  "an e-mail address in a route": "quokkaroute",
  "an e-mail address in an element's name": "quokkanamed",
  "an e-mail address in the page's name": "quokkalabel",
  "an unknown parameter": "quokkasession",
  "a fragment": "quokkafragment",
  "a cookie": "quokkacookie",
  "the referrer": "quokkareferrer",
  "a token in the path": TOKEN.slice(-24),
  "the IP address": VISITOR_ADDRESS,
  "the user agent": "AppleWebKit",
};
const ZSTD_MAGIC = Buffer.from([0x28, 0xb5, 0x2f, 0xfd]);

/** The content of every zstd frame in a file, wherever it starts. */
function unpackFrames(file: Buffer): Buffer {
  const parts: Uint8Array[] = [];
  for (let start = file.indexOf(ZSTD_MAGIC); start >= 0; start = file.indexOf(ZSTD_MAGIC, start + 1)) {
    try {
      new Decompress((part) => parts.push(part.slice())).push(file.subarray(start), true);
    } catch {
      // The decoder has given the frame, and stops at whatever follows it.
    }
  }
  return Buffer.concat(parts);
}

async function readAll(folder: string): Promise<{ path: string; plain: Buffer; unpacked: Buffer }[]> {
  const entries = await readdir(folder, { recursive: true, withFileTypes: true });
  const paths = entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
  return Promise.all(
    paths.map(async (path) => {
      const plain = await readFile(path);
      return { path, plain, unpacked: unpackFrames(plain) };
    }),
  );
}

test("a visit full of personal data leaves none of it behind", async (t) => {
  const server = await startHeatlog({ env: { HEATLOG_LOG: "debug" } });
  const proxy = await startProxy(server.url);
  const path = `/account/quokkapath@mail.example/reset/${TOKEN}/form`;
  const site = await serveSite({
    snippet: snippet(proxy.url, "shop.example"),
    headers: { "set-cookie": "session=quokkacookie" },
    pages: {
      [path]: html(`<h1 id="hello-quokkashown" title="quokkashown">Hello quokkashown</h1>
        <input id="message"><input id="secret" type="password"><p id="editor" contenteditable>.</p>
        <button data-heatlog-name="Write to quokkanamed@mail.example" onclick="throw new Error('quokkathrown')">Go</button>`),
    },
  });
  const browser = await launchChromium();
  t.after(async () => {
    await browser.close();
    await Promise.all([site.stop(), proxy.stop(), server.stop()]);
  });
  await server.addSite("shop.example");

  const page = await newPage(browser);
  const origin = site.url.replace("127.0.0.1", "localhost");
  await page.goto(`${origin}${path}?id=quokkaparameter%40mail.example&sid=quokkasession#access_token=quokkafragment`, {
    referer: "http://quokkareferrer.example/",
  });
  for (const [field, text] of Object.entries({
    "#message": "quokkatyped",
    "#secret": "quokkapassword",
    "#editor": "quokkatyped",
  })) {
    await page.click(field);
    await page.keyboard.type(text);
  }
  await page.click("h1");
  await page.click("button");
  await page.evaluate("heatlogQueue.push(['name', 'For quokkalabel@mail.example'])");
  await page.click("h1");
  await page.evaluate("location.hash = '/invite/quokkaroute@mail.example'");
  await page.click("#message");
  await page.goto("about:blank");
  await waitFor("the visit to be counted", async () => {
    const { views, clicks } = await server.api<{ views: number; clicks: number }>("sites/shop.example/summary");
    return views === 3 && clicks === 7;
  });
  await server.halt();

  const files = await readAll(server.folder);
  const journal = files.filter(({ path }) => path.endsWith(".avro"));
  const store = files.filter(({ path }) => /sqlite|\.db/.test(path));
  // What is meant to be kept shows that this search can see into both.
  for (const kept of ["/account/", "/invite/", "#message"]) {
    assert.ok(
      journal.some(({ unpacked }) => unpacked.includes(kept)),
      `${kept} in the journal`,
    );
    assert.ok(
      store.some(({ plain, unpacked }) => plain.includes(kept) || unpacked.includes(kept)),
      `${kept} in the store`,
    );
  }
  for (const [what, secret] of Object.entries(SECRETS)) {
    assert.ok(!server.output().includes(secret), `${what} is in the logs`);
    for (const { path, plain, unpacked } of files) {
      assert.ok(!plain.includes(secret) && !unpacked.includes(secret), `${what} is in ${path}`);
    }
  }
  assert.ok(!journal.some(({ unpacked }) => unpacked.includes("127.0.0.1")), "the sender's address is in the journal");
});
