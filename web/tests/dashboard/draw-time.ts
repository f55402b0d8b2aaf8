// `npx tsx tests/dashboard/draw-time.ts`: what it costs the browser to scroll a map of 100,000 cells.
// It reports the main thread's own time, which other load on the machine hardly changes.
import { Bench, html, times, waitForHeat } from "./support.ts";

const CELLS = 100_000;
const CLICKS_A_VIEW = 200;
const COLUMNS = 180;
const FRAMES = 120;

const bench = new Bench();
await bench.start();
try {
  bench.pages["/dense"] = html(`<div style="height: 5000px"></div>`);
  const clickAt = (cell: number): object => ({
    x: (cell % COLUMNS) * 8 + 4,
    y: Math.floor(cell / COLUMNS) * 8 + 4,
    again: 0,
  });
  const visit = (view: number): object => ({
    page: [1440, 5000],
    clicks: times(CLICKS_A_VIEW, (click) => clickAt(view * CLICKS_A_VIEW + click)),
  });
  await bench.visit("/dense", times(CELLS / CLICKS_A_VIEW, visit));
  const url = `${bench.site.url}/dense`;
  const { cells } = await bench.server.api<{ cells: unknown[] }>("sites/shop.example/clicks", { url });

  const frame = await bench.openMap("/dense");
  await bench.tally("100,000 placed · 0 hidden · 0 unmatched");
  await waitForHeat(frame, [700, 450]);

  // The site and the dashboard differ only by port, so they share a process and its counters.
  const session = await bench.page.context().newCDPSession(bench.page);
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  const busyMs = async (): Promise<number> => {
    const { metrics } = await session.send("Performance.getMetrics");
    return (metrics.find(({ name }) => name === "TaskDuration")?.value ?? Number.NaN) * 1000;
  };
  const before = await busyMs();
  await frame.evaluate(async (frames) => {
    for (let step = 0; step < frames; step++) {
      scrollBy(0, 25);
      await new Promise(requestAnimationFrame);
    }
  }, FRAMES);
  console.log(`${cells.length} cells: ${(((await busyMs()) - before) / FRAMES).toFixed(1)} ms of main thread a frame`);
} finally {
  await bench.stop();
}
