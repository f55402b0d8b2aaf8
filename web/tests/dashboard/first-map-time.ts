// Times the dashboard's first map, for `cargo xtask bench features`: from opening the demo's link in a new browser
// context until heat is painted on the shop's front page. Arguments: that link, and the number of runs.
import { launchChromium, newPage } from "../support/index.ts";

const [link = "", runs = "1"] = process.argv.slice(2);
const mapLink = `${link}&${new URLSearchParams({ site: "demo", url: new URL("/demo/", link).href, band: "desktop" })}`;

const browser = await launchChromium();
const seconds: number[] = [];
try {
  for (let run = 0; run < Number(runs); run++) {
    const page = await newPage(browser);
    const began = performance.now();
    await page.goto(mapLink);
    // The tally comes from the renderer, once it has drawn.
    await page.waitForFunction(() => /placed/.test(document.querySelector(".tally")?.textContent ?? ""));
    seconds.push((performance.now() - began) / 1000);
    await page.context().close();
  }
} finally {
  await browser.close();
}
console.log(JSON.stringify(seconds));
