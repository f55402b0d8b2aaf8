// A heatlog with one site, that site on another origin, and a browser that is signed in to the dashboard.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { readFile } from "node:fs/promises";
import type { Browser, Frame, Page } from "playwright-core";
import {
  type Heatlog,
  type Listener,
  launchChromium,
  newPage,
  serveSite,
  snippet,
  startHeatlog,
  waitFor,
} from "../support/index.ts";

export const SITE = "shop.example";
export const PASSWORD = "a long test password";

export interface Click {
  x?: number;
  y?: number;
  el?: string;
  again?: number;
  first?: number;
}

export interface Visit {
  clicks?: Click[];
  variant?: string;
  source?: string;
  viewport?: [number, number];
  page?: [number, number];
  depth?: number;
  attention?: [number, number, number][];
}

export function html(body: string, head = ""): string {
  return `<!doctype html><html lang="en"><head><meta charset="utf-8"><title>Test</title>${head}</head><body>${body}</body></html>`;
}

export const times = <Item>(count: number, item: (index: number) => Item): Item[] =>
  Array.from({ length: count }, (_, index) => item(index));

/** Posts each visit as one beacon. A click on an element lands on its centre. */
export async function postVisits(server: Heatlog, url: string, visits: Visit[]): Promise<Response[]> {
  const beacons = visits.map(({ clicks = [], ...visit }) => ({
    site: SITE,
    url,
    view: randomBytes(8).toString("hex"),
    seq: 0,
    age: 0,
    viewport: [1440, 900],
    page: [1440, 3000],
    depth: 900,
    ...visit,
    clicks: clicks.map((click, index) => ({
      t: index * 2000,
      x: 300,
      y: 300,
      ...(click.el && { at: [0.5, 0.5] }),
      ...click,
    })),
  }));
  const answers: Response[] = [];
  while (beacons.length > 0) {
    const batch = beacons.splice(0, (beacons[0]?.clicks.length ?? 0) > 100 ? 4 : 50);
    answers.push(await fetch(`${server.url}/b`, { method: "POST", body: JSON.stringify(batch) }));
  }
  return answers;
}

export class Bench {
  readonly pages: Record<string, string> = {};
  readonly headers: Record<string, string> = {};
  /** Uncaught errors of the dashboard's tab. */
  readonly errors: string[] = [];
  server!: Heatlog;
  site!: Listener;
  browser!: Browser;
  page!: Page;

  /** Starts everything, with no account and no site yet. */
  async startEmpty(): Promise<void> {
    [this.server, this.browser] = await Promise.all([startHeatlog(), launchChromium()]);
    this.site = await serveSite({ snippet: snippet(this.server.url, SITE), pages: this.pages, headers: this.headers });
    this.page = await newPage(this.browser);
    this.page.on("pageerror", (error) => {
      if (error.stack?.includes(this.server.url)) this.errors.push(error.stack);
    });
  }

  async start(): Promise<void> {
    await this.startEmpty();
    await this.server.addSite(SITE);
    const token = (await this.server.link("Dashboard")).split("#setup=")[1];
    const data = { token, name: "admin", password: PASSWORD };
    assert.ok((await this.page.request.post(`${this.server.url}/api/v1/setup`, { data })).ok());
  }

  async stop(): Promise<void> {
    await this.browser.close();
    await Promise.all([this.site.stop(), this.server.stop()]);
    assert.deepEqual(this.errors, []);
  }

  async views(path: string): Promise<number> {
    return (await this.server.api<{ views: number }>(`sites/${SITE}/summary`, { url: this.site.url + path })).views;
  }

  /** Sends the visits, and returns once they can be queried. */
  async visit(path: string, visits: Visit[]): Promise<void> {
    const before = await this.views(path);
    for (const answer of await postVisits(this.server, this.site.url + path, visits)) {
      assert.equal(answer.status, 204, await answer.text());
    }
    await waitFor(`the visits to ${path}`, async () => (await this.views(path)) >= before + visits.length);
  }

  async open(route: Record<string, string>): Promise<void> {
    await this.page.goto("about:blank");
    await this.page.goto(`${this.server.url}/#${new URLSearchParams({ site: SITE, ...route })}`);
  }

  /** Opens a page's map, and returns its frame once the heat is placed. */
  async openMap(path: string, route: Record<string, string> = {}): Promise<Frame> {
    await this.open({ url: this.site.url + path, ...route });
    return mapFrame(this.page);
  }

  async tally(expected: string): Promise<void> {
    await this.page.getByText(expected, { exact: true }).waitFor();
  }

  /** Picks an item of a menu, and returns the file that it saves. */
  async download(menu: string, item: string): Promise<Buffer> {
    await this.page.getByRole("button", { name: menu, exact: true }).click();
    const [file] = await Promise.all([
      this.page.waitForEvent("download"),
      this.page.getByRole("button", { name: item }).click(),
    ]);
    return readFile(await file.path());
  }
}

/** The frame of a pane, once the legend shows that there is heat to draw. */
export async function mapFrame(page: Page, pane = 0): Promise<Frame> {
  await page.locator(".viewer .legend").waitFor();
  const frame = await (await page.locator(".pane iframe").nth(pane).elementHandle())?.contentFrame();
  assert.ok(frame);
  await frame.locator("heatlog-layer > canvas").waitFor({ state: "attached" });
  return frame;
}

export type Colour = [red: number, green: number, blue: number, alpha: number];

/** The colour of the heat at an element's centre, or at a place in the viewport. */
export async function heatAt(frame: Frame | Page, where: string | [x: number, y: number]): Promise<Colour> {
  const place =
    typeof where !== "string"
      ? where
      : await frame
          .locator(where)
          .first()
          .evaluate((element) => {
            const box = element.getBoundingClientRect();
            return [box.left + box.width / 2, box.top + box.height / 2];
          });
  return frame.locator("heatlog-layer > canvas").evaluate((canvas: HTMLCanvasElement, [x = 0, y = 0]): Colour => {
    if (canvas.hidden) return [0, 0, 0, 0];
    const box = canvas.getBoundingClientRect();
    const scale = canvas.width / box.width;
    const pixel = canvas.getContext("2d")?.getImageData((x - box.left) * scale, (y - box.top) * scale, 1, 1);
    return [...(pixel?.data ?? [])] as Colour;
  }, place);
}

/** Waits for heat that is plain to see, and returns its colour. */
export function waitForHeat(frame: Frame | Page, where: string | [x: number, y: number]): Promise<Colour> {
  return waitFor(`heat on ${where}`, async () => {
    const colour = await heatAt(frame, where);
    return colour[3] > 50 ? colour : undefined;
  });
}

/** The dashboard's own pixel over a pixel of the shrunken page. */
export async function overPage(page: Page, x: number, y: number): Promise<[x: number, y: number]> {
  const box = await page.locator(".pane iframe").first().boundingBox();
  assert.ok(box);
  const zoom = box.width / Number(await page.locator(".pane iframe").first().getAttribute("width"));
  return [box.x + x * zoom, box.y + y * zoom];
}

/** A PNG's size, and its colours at some places. */
export function readPng(
  page: Page,
  png: Buffer,
  places: [x: number, y: number][],
): Promise<{ size: number[]; colours: number[][] }> {
  return page.evaluate(
    async ({ base64, places }) => {
      const image = await createImageBitmap(new Blob([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))]));
      const context = new OffscreenCanvas(1, 1).getContext("2d") as OffscreenCanvasRenderingContext2D;
      const colours = places.map(([x, y]) => {
        context.drawImage(image, -x, -y);
        return [...context.getImageData(0, 0, 1, 1).data.slice(0, 3)];
      });
      return { size: [image.width, image.height], colours };
    },
    { base64: png.toString("base64"), places },
  );
}
