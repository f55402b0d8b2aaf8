// A visit to a page that carries the built tracker, with a server that records its beacons. The page's clock stands
// still until the test moves it, so no result depends on how busy the machine is.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { after, before, type TestContext } from "node:test";
import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import { DIST } from "../../build/paths.ts";
import type { Beacon, Click } from "../../tracker/beacon.ts";
import { newPage, serveSite, snippet } from "../support/index.ts";
import { type Listener, listen } from "../support/site.ts";

export interface Recorder extends Listener {
  /** Every beacon that arrived, whatever it was answered. */
  beacons: Beacon[];
  requests: { path: string; cookie?: string; referer?: string }[];
  /** The next answers to the beacons with each `seq`, before 204. The page sees a 0 as a network error. */
  statuses: Record<number, number[]>;
}

export async function startRecorder(): Promise<Recorder> {
  const tracker = await readFile(join(DIST, "hl.js"));
  const log: Omit<Recorder, keyof Listener> = { beacons: [], requests: [], statuses: {} };
  const listener = await listen(async (request, response) => {
    const path = request.url ?? "";
    log.requests.push({ path, cookie: request.headers.cookie, referer: request.headers.referer });
    if (request.method !== "POST") {
      response.writeHead(200, { "content-type": "text/javascript", "access-control-allow-origin": "*" });
      response.end(path.endsWith("/hl.js") ? tracker : "window.overlayLoaded = true");
      return;
    }
    const beacon: Beacon = JSON.parse(await text(request));
    log.beacons.push(beacon);
    const status = log.statuses[beacon.seq]?.shift() ?? 204;
    const headers = { "access-control-allow-origin": "*", "access-control-expose-headers": "*", "retry-after": "5" };
    if (status === 0) response.writeHead(502).end();
    else response.writeHead(status, headers).end();
  });
  return { ...listener, ...log };
}

export interface Options {
  path?: string;
  /** Replaces the plain snippet. It is given the recorder's address. */
  head?: (server: string) => string;
  headers?: (server: string) => Record<string, string>;
  pages?: Record<string, string>;
  context?: BrowserContextOptions;
  /** Runs in the page before its own scripts. */
  setUp?: string;
  referer?: string;
}

export interface Visit {
  page: Page;
  recorder: Recorder;
  site: string;
  /** Moves the page's clock on, and returns all beacons so far, in the order of sending. */
  pass(milliseconds: number): Promise<Beacon[]>;
  /** Lets every held click go out, and returns all clicks so far. */
  clicks(): Promise<Click[]>;
  /** Lets a new view report, and returns the first beacon of each view. */
  views(): Promise<Beacon[]>;
  /** Scrolls the window or an element, and waits until the page has been told. */
  scroll(top: number, selector?: string): Promise<void>;
}

/** Notes each request as it is made, and lets a test wait until all are answered. */
const WATCH_REQUESTS = `{
  const fetchNow = fetch;
  globalThis.sent = [];
  globalThis.answers = [];
  globalThis.fetch = (url, options) => {
    const answer = fetchNow(url, options);
    if (options?.method === "POST") sent.push(JSON.parse(options.body));
    answers.push(answer);
    return answer;
  };
}`;

export const html = (body: string): string => `<!doctype html><html><head></head><body style="margin:0">${body}`;

async function startVisit(browser: Browser, t: TestContext, body: string, options: Options): Promise<Visit> {
  const recorder = await startRecorder();
  const site = await serveSite({
    snippet: options.head?.(recorder.url) ?? snippet(recorder.url, "shop.example"),
    pages: { "/": html(body), ...options.pages },
    headers: options.headers?.(recorder.url),
  });
  const page = await newPage(browser, { viewport: { width: 1280, height: 800 }, ...options.context });
  t.after(async () => {
    await page.context().close();
    await Promise.all([site.stop(), recorder.stop()]);
  });
  await page.clock.install({ time: 0 });
  await page.clock.pauseAt(1_800_000_000_000);
  await page.addInitScript(`${WATCH_REQUESTS};${options.setUp ?? ""}`);
  await page.goto(site.url + (options.path ?? "/"), { referer: options.referer });

  const pass = async (milliseconds: number): Promise<Beacon[]> => {
    await page.clock.runFor(milliseconds);
    return page.evaluate("Promise.allSettled(answers).then(() => sent)");
  };
  return {
    page,
    recorder,
    site: site.url,
    pass,
    clicks: async () => (await pass(2100)).flatMap((beacon) => beacon.clicks),
    views: async () => (await pass(2100)).filter((beacon) => beacon.seq === 0),
    scroll: (top, selector) =>
      page.locator(selector ?? "html").evaluate(
        (element, top) =>
          new Promise<void>((resolve) => {
            const target = element === document.documentElement ? window : element;
            target.addEventListener("scroll", () => resolve(), { once: true });
            target.scrollTo({ top });
          }),
        top,
      ),
  };
}

/** Starts one browser for the tests around the call, and returns the function that visits a page in it. */
export function visitor(launch: () => Promise<Browser>) {
  let browser: Browser;
  before(async () => {
    browser = await launch();
  });
  after(() => browser.close());
  return (t: TestContext, body: string, options: Options = {}) => startVisit(browser, t, body, options);
}

/** A style that puts an element at a known place. */
export const box = (left: number, top: number, width = 200, height = 40): string =>
  `style="position:absolute;box-sizing:border-box;margin:0;left:${left}px;top:${top}px;width:${width}px;height:${height}px"`;

export const tall = (height: number): string => `<div style="height:${height}px"></div>`;

/** Only the named fields of each item, as rows that read like a table. */
export const rows = <T>(items: T[], ...fields: (keyof T)[]): unknown[][] =>
  items.map((item) => fields.map((field) => item[field]));
