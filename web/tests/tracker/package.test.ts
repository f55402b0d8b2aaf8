// The npm package, as a user gets it: packed, installed, type-checked, bundled and run.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import * as esbuild from "esbuild";
import { WEB } from "../../build/paths.ts";
import { launchChromium, waitFor } from "../support/index.ts";
import { rows, visitor } from "./visit.ts";

const visit = visitor(launchChromium);

const APP = `
import { grantConsent, load, optOut, setPageName, setVariant } from "heatlog-tracker";
export { grantConsent, optOut };
export function start(server: string): void {
  setVariant("B");
  load({ server, site: "shop.example", waitForConsent: true });
  setPageName("Payment");
}
// @ts-expect-error: the site is required
export const wrong = () => load({ server: "/stats" });
`;

test("heatlog-tracker works from its packed file", async (t) => {
  const project = await mkdtemp(join(tmpdir(), "heatlog-package-"));
  t.after(() => rm(project, { recursive: true }));
  const run = (program: string, ...args: string[]): string =>
    execFileSync(program, args, { cwd: project, encoding: "utf8" });
  await writeFile(join(project, "package.json"), '{ "type": "module" }');
  await writeFile(join(project, "app.ts"), APP);
  const packed = run("npm", "pack", "--silent", "--ignore-scripts=false", join(WEB, "tracker/package")).trim();
  run("npm", "install", "--silent", "--offline", "--no-audit", `./${packed}`);
  run(
    join(WEB, "node_modules/.bin/tsc"),
    "--strict",
    "--module",
    "nodenext",
    "--lib",
    "es2021",
    "--skipLibCheck",
    "app.ts",
  );

  const withNoPage = 'import { start } from "./app.js"; start("/stats"); console.log("rendered")';
  assert.equal(run("node", "--input-type=module", "--eval", withNoPage), "rendered\n");

  const bundle = await esbuild.build({
    entryPoints: [join(project, "app.js")],
    bundle: true,
    globalName: "app",
    write: false,
  });
  const { page, pass, views, recorder } = await visit(t, `<script>${bundle.outputFiles[0].text}</script>`, {
    head: () => "",
  });
  await page.evaluate(`app.start("${recorder.url}/")`);
  await waitFor("the tracker", () => page.evaluate("heatlogQueue.push !== [].push"));
  assert.deepEqual(await views(), []);
  await page.evaluate("app.grantConsent()");
  assert.deepEqual(rows(await views(), "site", "name", "variant"), [["shop.example", "Payment", "B"]]);
  await page.evaluate("app.optOut()");
  await page.mouse.click(10, 10);
  assert.equal((await pass(30_000)).length, 1);
});
