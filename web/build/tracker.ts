// Builds dist/hl.js. Terser runs after esbuild because it saves bytes that the tracker's size budget needs.
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import * as esbuild from "esbuild";
import { minify } from "terser";
import { DIST, WEB } from "./paths.ts";

export async function buildTracker(): Promise<void> {
  const bundle = await esbuild.build({
    entryPoints: [join(WEB, "tracker/main.ts")],
    bundle: true,
    format: "esm",
    target: "es2021",
    minifySyntax: true,
    write: false,
  });
  // The modules read the page as they load, and that must not throw into it either.
  const script = `try { (() => {${bundle.outputFiles[0]?.text}})() } catch {}`;
  const { code } = await minify(script, {
    ecma: 2020,
    compress: { passes: 3, inline: 1, unsafe_arrows: true, pure_getters: true },
  });
  await mkdir(DIST, { recursive: true });
  await writeFile(join(DIST, "hl.js"), `${code}\n`);
}
