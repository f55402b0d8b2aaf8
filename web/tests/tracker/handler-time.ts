// `npm run handlers`: how long the tracker's listeners, timers and observer take on pages of 10,000 elements.
// It is a measurement, so run it on an idle machine.
import { launchChromium, newPage, serveSite, snippet } from "../support/index.ts";
import { html, startRecorder } from "./visit.ts";

const ROUNDS = 500;
const CARD =
  '<div class="card"><h3>Title</h3><p>Some <b>words</b> <a>and a link</a></p><ul><li>One<li>Two</ul><img><button>Add</button></div>';
const CARDS = `<section style="display:grid;grid-template-columns:repeat(5,1fr)">${CARD.repeat(50)}</section>`.repeat(
  20,
);
const PAGES = {
  "/cards": html(`<main>${CARDS}</main>`),
  "/shell": html(`<main style="height:100vh;overflow:auto">${CARDS}</main>`),
  "/siblings": html(`<main>${'<div class="row">A row</div>'.repeat(10_000)}</main>`),
};

/** Times every callback that is registered after it, which on these pages is the tracker's. */
const STOPWATCH = `{
  globalThis.times = {};
  const timed = (name, callback) => (...parameters) => {
    const start = performance.now();
    callback(...parameters);
    (times[name] ??= []).push(performance.now() - start);
  };
  document.addEventListener("click", ({ target }) => target.classList.toggle("pressed"));
  const { addEventListener } = EventTarget.prototype;
  EventTarget.prototype.addEventListener = function (type, listener, options) {
    addEventListener.call(this, type, timed(type, listener), options);
  };
  for (const name of ["setTimeout", "setInterval"]) {
    const schedule = window[name];
    window[name] = (callback, delay) => schedule(timed(name, callback), delay);
  }
  const Observer = MutationObserver;
  window.MutationObserver = function (callback) { return new Observer(timed("mutations", callback)); };
}`;

const recorder = await startRecorder();
const site = await serveSite({
  snippet: `<script>addEventListener("readystatechange", () => ${STOPWATCH}, { capture: true, once: true })</script>${snippet(recorder.url, "shop.example").replace("defer", "defer crossorigin")}`,
  pages: PAGES,
  // Isolation gives the page a clock of 5 microseconds, in place of 100.
  headers: { "cross-origin-opener-policy": "same-origin", "cross-origin-embedder-policy": "require-corp" },
});
const browser = await launchChromium();
const table = [];
for (const path of Object.keys(PAGES)) {
  const page = await newPage(browser);
  await page.goto(site.url + path);
  const height = await page.evaluate<number>("document.querySelector('main').scrollHeight");
  for (let round = 0; round < ROUNDS; round++) {
    await page.mouse.click(20 + ((round * 137) % 1400), 20 + ((round * 71) % 860));
    await page.mouse.wheel(0, height / ROUNDS);
  }
  for (const [handler, times] of Object.entries(await page.evaluate<Record<string, number[]>>("times"))) {
    times.sort((a, b) => a - b);
    const at = (share: number): number => Number(times[Math.ceil(times.length * share) - 1].toFixed(2));
    table.push({ page: path, handler, calls: times.length, "median ms": at(0.5), "p99 ms": at(0.99) });
  }
  await page.context().close();
}
await browser.close();
console.table(table);
