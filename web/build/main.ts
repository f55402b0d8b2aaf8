// `npm run build [PART...]`: builds the committed dist/. The same sources give the same bytes, and each part
// replaces only its own files.
import { cp, rm } from "node:fs/promises";
import { join } from "node:path";
import * as vite from "vite";
import { buildApiTypes } from "./api-types.ts";
import { DIST, WEB } from "./paths.ts";
import { buildTracker } from "./tracker.ts";

async function buildOverlay(): Promise<void> {
  await buildApiTypes();
  await vite.build({
    configFile: false,
    root: join(WEB, "overlay"),
    publicDir: false,
    logLevel: "warn",
    define: { "process.env.NODE_ENV": '"production"' },
    build: {
      outDir: DIST,
      emptyOutDir: false,
      lib: { entry: "main.ts", formats: ["iife"], name: "heatlogOverlay", fileName: () => "overlay.js" },
    },
  });
}

async function buildDashboard(): Promise<void> {
  await buildApiTypes();
  await rm(join(DIST, "assets"), { recursive: true, force: true });
  await vite.build({
    configFile: false,
    root: join(WEB, "dashboard"),
    base: "./",
    logLevel: "warn",
    build: { outDir: DIST, emptyOutDir: false, modulePreload: { polyfill: false } },
  });
}

async function buildDemo(): Promise<void> {
  await rm(join(DIST, "demo"), { recursive: true, force: true });
  await cp(join(WEB, "demo"), join(DIST, "demo"), { recursive: true });
}

const PARTS = new Map([
  ["tracker", buildTracker],
  ["overlay", buildOverlay],
  ["dashboard", buildDashboard],
  ["demo", buildDemo],
]);

const requested = process.argv.slice(2);
for (const name of requested.length > 0 ? requested : PARTS.keys()) {
  const build = PARTS.get(name);
  if (!build) {
    console.error(`There is no part "${name}". The parts are: ${[...PARTS.keys()].join(", ")}.`);
    process.exit(2);
  }
  await build();
  console.log(`built ${name}`);
}
