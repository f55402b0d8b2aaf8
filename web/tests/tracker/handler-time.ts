// `npm run handlers`: how long the tracker's listeners, timers and observer take on pages of 10,000 elements.
// It reads the thread's CPU time from Chromium's trace, which other work on the machine disturbs less than a clock.
import { launchChromium, newPage, serveSite, snippet } from "../support/index.ts";
import { html, startRecorder } from "./visit.ts";

const ROUNDS = 300;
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

/** The page answers each click, so that the observer has work too. */
const ANSWER = '<script>onclick = ({ target }) => target.classList.toggle("pressed")</script>';

interface TraceEvent {
  name: string;
  pid: number;
  ts: number;
  dur: number;
  tdur?: number;
  args: { data?: { url?: string; type?: string } };
}

/** The milliseconds spent in hl.js for each event or timer, all of its calls together, by the event's type. */
function timesByCause(events: TraceEvent[]): Map<string, number[]> {
  const causes = events.filter(({ name }) => name === "EventDispatch" || name === "TimerFire");
  const spent = new Map<TraceEvent, number>();
  for (const call of events.filter(({ name, args }) => name === "FunctionCall" && args.data?.url?.endsWith("/hl.js"))) {
    const cause =
      causes.findLast(({ pid, ts, dur }) => pid === call.pid && ts <= call.ts && call.ts <= ts + dur) ?? call;
    spent.set(cause, (spent.get(cause) ?? 0) + (call.tdur ?? call.dur) / 1000);
  }
  const times = new Map<string, number[]>();
  for (const [{ name, args }, milliseconds] of spent) {
    const type = args.data?.type ?? name;
    times.set(type, [...(times.get(type) ?? []), milliseconds]);
  }
  return times;
}

const recorder = await startRecorder();
const site = await serveSite({ snippet: ANSWER + snippet(recorder.url, "shop.example"), pages: PAGES });
const browser = await launchChromium();
const table = [];
for (const path of Object.keys(PAGES)) {
  const page = await newPage(browser);
  await page.goto(site.url + path);
  await browser.startTracing(page, { categories: ["-*", "devtools.timeline"] });
  const height = await page.evaluate<number>("document.querySelector('main').scrollHeight");
  for (let round = 0; round < ROUNDS; round++) {
    await page.mouse.click(20 + ((round * 137) % 1400), 20 + ((round * 71) % 860));
    await page.mouse.wheel(0, height / ROUNDS);
  }
  const { traceEvents } = JSON.parse(String(await browser.stopTracing()));
  for (const [cause, times] of timesByCause(traceEvents)) {
    times.sort((a, b) => a - b);
    const at = (share: number): number => Number(times[Math.ceil(times.length * share) - 1].toFixed(2));
    table.push({
      page: path,
      cause,
      calls: times.length,
      "median ms": at(0.5),
      "p99 ms": at(0.99),
      "longest ms": at(1),
    });
  }
  await page.context().close();
}
await browser.close();
console.table(table);
