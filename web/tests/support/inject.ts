// Makes web/shared available inside a page, as `shared`, the way the overlay runs it.
import * as esbuild from "esbuild";
import type { Page } from "playwright-core";
import { WEB } from "../../build/paths.ts";

declare global {
  const shared: typeof import("../../shared/find.ts") &
    typeof import("../../shared/key.ts") &
    typeof import("../../shared/page.ts") &
    typeof import("../../shared/place.ts");
}

let bundle: string | undefined;

export async function injectShared(page: Page): Promise<void> {
  const contents = ["find", "key", "page", "place"].map((name) => `export * from "./shared/${name}.ts";`).join("");
  bundle ??= (
    await esbuild.build({ stdin: { contents, resolveDir: WEB }, bundle: true, globalName: "built", write: false })
  ).outputFiles[0]?.text;
  await page.evaluate(`${bundle}; globalThis.shared = built; 0`);
}
