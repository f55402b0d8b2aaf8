// `npm run placement`: the whole placement benchmark, as a table.
import { runBenchmark, shareRight, sum } from "./benchmark.ts";

const results = await runBenchmark(["phone", "tablet", "desktop"], 50);
console.table(results.map(({ misses, ...counts }) => counts));
for (const { page, band, misses } of results) {
  for (const miss of new Set(misses)) console.log(`missed on ${page}, ${band}: ${miss}`);
}
console.log(
  `${sum(results, "clicks")} clicks, ${sum(results, "absent")} of them on elements absent at the drawn width. Of the rest:`,
);
console.log(`On the clicked element, by element: ${(100 * shareRight(results, "byElement")).toFixed(1)}%`);
console.log(`On the clicked element, by pixel:   ${(100 * shareRight(results, "byPixel")).toFixed(1)}%`);
process.exitCode = shareRight(results, "byElement") >= 0.99 ? 0 : 1;
