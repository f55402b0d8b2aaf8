// `npm run demo-layout`: run it after changing the demo shop's markup or style.
import { writeFile } from "node:fs/promises";
import { launchChromium } from "../support/browser.ts";
import { LAYOUT_FILE, measureShop } from "./layout.ts";

const browser = await launchChromium();
const layouts = await measureShop(browser);
await browser.close();
await writeFile(LAYOUT_FILE, layouts.map((layout) => `${JSON.stringify(layout)}\n`).join(""));
