// The renderer: draws a scene over the document that it runs in, be that a live page or a snapshot.
// One canvas the size of the viewport is redrawn as the page scrolls, so a page keeps its real viewport
// (and `100vh` its meaning) and its height costs nothing.

import { layoutParent, scrollContainer, scrollOffset } from "../shared/page.ts";
import { arrivals } from "./arrivals.ts";
import { findFloating, liftCovers } from "./covers.ts";
import { pointFigures, rowFigures, shareLines, sharesOf } from "./figures.ts";
import { listenForGestures, type Point } from "./gestures.ts";
import { mountHost } from "./host.ts";
import { contains, Layout, paneOf } from "./layout.ts";
import { MARKS_CSS, Marks, moveTo } from "./marks.ts";
import { type Box, paintPoints, paintRows, rowPeak } from "./paint.ts";
import { DEFAULT_LOOK, type Look, type Report, type Scene } from "./scene.ts";
import { elementAt } from "./tree.ts";

export interface StageListener {
  report(report: Report): void;
  picked(key: string | null): void;
  scrolled(top: number): void;
}

/** How long a change to the page waits before the points are placed again. */
const SETTLE_MS = 250;
/** A page that never stops changing spends at most one part in this many on placing. */
const SETTLE_FACTOR = 10;
/** Stray clicks on a wrapper should not make the whole page light up under the pointer. */
const LARGEST_HOVER = 0.5;

export class Stage {
  private readonly root = mountHost(MARKS_CSS);
  private readonly canvas = this.root.appendChild(document.createElement("canvas"));
  private readonly marks = new Marks(this.root);
  private readonly closing = new AbortController();
  private readonly observer = new MutationObserver(() => this.placeSoon());

  private scene: Scene | null = null;
  private look = DEFAULT_LOOK;
  private scroller = scrollContainer(document);
  private layout = new Layout([], this.scroller, []);
  private peak = 0;
  private lifted: { count: number; restore(): void }[] = [];

  private pointer: Point | null = null;
  private selected: string | null = null;
  /** The dragged rectangle's corners, in page pixels. */
  private area: { from: Point; to: Point; dragging: boolean } | null = null;
  private report: Omit<Report, "area"> | null = null;
  /** Where `scrollTo` sent the page. Arriving there is not the analyst's doing, so it is not echoed. */
  private sentTo: number | null = null;
  private frame = 0;
  private heatIsStale = true;
  private settling = 0;
  private placingMs = 0;

  constructor(private readonly listener: StageListener) {
    const { signal } = this.closing;
    addEventListener("scroll", (event) => this.onScroll(event), { capture: true, passive: true, signal });
    addEventListener("resize", () => this.place(), { signal });
    for (const type of ["load", "transitionend", "animationend", "toggle", "change", "click"]) {
      document.addEventListener(type, () => this.placeSoon(), { capture: true, signal });
    }
    this.observer.observe(document.body, { subtree: true, childList: true, attributes: true });
    listenForGestures(
      {
        isActive: () => this.look.inspect && this.scene !== null,
        hover: (point) => this.hover(point),
        pick: (point) => this.pick(point),
        dragStart: (point) => this.dragStart(point),
        dragTo: (point, done) => this.dragTo(point, done),
        cancel: () => this.pick(null),
      },
      signal,
    );
  }

  show(scene: Scene | null): void {
    const arrived = arrivals(this.scene, scene);
    this.scene = scene;
    this.place();
    if (arrived) new Layout([arrived], this.scroller, []).visitVisible((x, y) => this.marks.ping({ x, y }));
  }

  setLook(look: Look): void {
    const coversChanged = look.hideCovers !== this.look.hideCovers;
    this.look = look;
    this.marks.setZoom(look.zoom);
    if (coversChanged) this.place();
    else this.redraw(true);
  }

  /** Outlines the element, and brings it into view unless it was picked there. */
  select(key: string | null): void {
    if (key === this.selected) return;
    this.selected = key;
    this.revealSelected();
    this.redraw(false);
  }

  scrollTo(top: number): void {
    this.scroller.scrollTo({ top, behavior: "instant" });
    this.sentTo = this.scroller.scrollTop;
  }

  /** Draws the heat of the whole page, for an export. The page must be scrolled to its top. */
  paintPage(context: CanvasRenderingContext2D, height: number): { scene: Scene; peak: number } | null {
    this.place();
    const style = { peak: this.look.peak ?? this.peak, look: { ...this.look, zoom: 1 } };
    if (this.scene?.form === "rows") {
      paintRows(context, this.scene, { box: { left: 0, top: 0, width: innerWidth, height }, pageTop: 0 }, style);
    } else if (this.scene) {
      const samples = document.createElement("canvas");
      const box = paintPoints(samples, this.layout.pageDensity(height), this.scene, style);
      context.drawImage(samples, box.left, box.top, box.width, box.height);
    }
    return this.scene && { scene: this.scene, peak: style.peak };
  }

  close(): void {
    this.closing.abort();
    this.observer.disconnect();
    cancelAnimationFrame(this.frame);
    clearTimeout(this.settling);
    this.restoreCovers();
    this.root.host.remove();
  }

  private placeSoon(): void {
    this.settling ||= window.setTimeout(() => this.place(), Math.max(SETTLE_MS, this.placingMs * SETTLE_FACTOR));
  }

  private place(): void {
    clearTimeout(this.settling);
    this.settling = 0;
    const started = performance.now();
    if (!this.look.hideCovers) this.restoreCovers();
    const { bars, covers } = findFloating(scrollContainer(document));
    const lifting = this.look.hideCovers && covers.length > 0 && (this.look.inspect || this.lifted.length === 0);
    if (lifting) this.lifted.push({ count: covers.length, restore: liftCovers(covers) });

    const wasPlaced = this.selectedElement() !== undefined;
    this.scroller = scrollContainer(document);
    this.layout = new Layout(this.scene?.form === "points" ? this.scene.layers : [], this.scroller, bars);
    this.peak = this.scene?.form === "rows" ? rowPeak(this.scene) : this.layout.pageDensity().peak();
    this.placingMs = performance.now() - started;
    if (!wasPlaced) this.revealSelected();
    this.report = {
      counts: this.layout.counts,
      elements: [...this.layout.reports],
      peak: this.peak,
      covers: this.lifted.reduce((sum, { count }) => sum + count, lifting ? 0 : covers.length),
    };
    this.sendReport();
    this.redraw(true);
  }

  private restoreCovers(): void {
    for (const { restore } of this.lifted.splice(0).reverse()) restore();
  }

  private selectedElement(): Element | undefined {
    return this.selected === null ? undefined : this.layout.elements.get(this.selected);
  }

  /** Moves the page's own scroll container only. `scrollIntoView` would move the dashboard around the frame too. */
  private revealSelected(): void {
    const box = this.selectedElement()?.getBoundingClientRect();
    if (!box || (box.top >= 0 && box.bottom <= innerHeight)) return;
    this.scroller.scrollBy({ top: box.top - Math.max((innerHeight - box.height) / 2, 0), behavior: "instant" });
  }

  private sendReport(): void {
    if (this.report) this.listener.report({ ...this.report, area: this.areaShares() });
  }

  private onScroll(event: Event): void {
    this.redraw(true);
    // A side pane or a carousel shows other elements now.
    const isPage = event.target === document || event.target === this.scroller;
    if (!isPage) this.placeSoon();
    if (!isPage || this.scroller.scrollTop === this.sentTo) return;
    this.sentTo = null;
    this.listener.scrolled(this.scroller.scrollTop);
  }

  private hover(point: Point | null): void {
    this.pointer = point;
    this.redraw(false);
  }

  private pick(point: Point | null): void {
    const element = point && this.countedElementAt(point);
    this.pointer = point;
    this.area = null;
    this.selected = (element && this.layout.tallies.get(element)?.key) ?? null;
    this.listener.picked(this.selected);
    this.sendReport();
    this.redraw(false);
  }

  private countedElementAt({ x, y }: Point): Element | null {
    for (let element = elementAt(x, y) ?? undefined; element; element = layoutParent(element)) {
      const { width, height } = element.getBoundingClientRect();
      if (width * height > innerWidth * innerHeight * LARGEST_HOVER) break;
      if (this.layout.tallies.has(element)) return element;
    }
    return null;
  }

  private onPage({ x, y }: Point): Point {
    const [left, top] = scrollOffset(this.scroller);
    return { x: x + left, y: y + top };
  }

  private dragStart(point: Point): void {
    this.area = { from: this.onPage(point), to: this.onPage(point), dragging: true };
  }

  private dragTo(point: Point, done: boolean): void {
    if (this.area) this.area = { from: this.area.from, to: this.onPage(point), dragging: !done };
    if (done) this.sendReport();
    this.hover(point);
  }

  private areaBox(): Box | null {
    if (!this.area || this.scene?.form !== "points") return null;
    const { from, to } = this.area;
    const [left, top] = scrollOffset(this.scroller);
    const size = { width: Math.abs(to.x - from.x), height: Math.abs(to.y - from.y) };
    return { left: Math.min(from.x, to.x) - left, top: Math.min(from.y, to.y) - top, ...size };
  }

  private areaShares(): Report["area"] {
    const box = this.areaBox();
    return (
      box &&
      sharesOf(
        this.layout,
        this.layout.count((x, y) => contains(box, x, y)),
      )
    );
  }

  private redraw(heatChanged: boolean): void {
    this.heatIsStale ||= heatChanged;
    this.frame ||= requestAnimationFrame(() => {
      this.frame = 0;
      if (this.heatIsStale) this.drawHeat();
      this.heatIsStale = false;
      this.drawMarks();
    });
  }

  private drawHeat(): void {
    const { canvas, scene, look } = this;
    canvas.hidden = !scene;
    if (!scene) return;
    const style = { peak: look.peak ?? this.peak, look };
    if (scene.form === "points") {
      moveTo(canvas, paintPoints(canvas, this.layout.visibleDensity(), scene, style));
      return;
    }
    // Row maps carry text, which needs the screen's own pixels.
    canvas.width = innerWidth * devicePixelRatio;
    canvas.height = innerHeight * devicePixelRatio;
    moveTo(canvas, { left: 0, top: 0, width: innerWidth, height: innerHeight });
    const context = canvas.getContext("2d");
    context?.scale(devicePixelRatio, devicePixelRatio);
    if (context) paintRows(context, scene, { box: paneOf(this.scroller), pageTop: -this.scroller.scrollTop }, style);
  }

  private drawMarks(): void {
    const { pointer, scene, marks } = this;
    const area = this.areaBox();
    const overArea = pointer && area && (this.area?.dragging || contains(area, pointer.x, pointer.y));
    const hovered = pointer && !overArea ? this.countedElementAt(pointer) : null;
    marks.outline("area", area);
    marks.outline("hovered", hovered?.getBoundingClientRect());
    marks.outline("selected", this.selectedElement()?.getBoundingClientRect());
    if (!pointer || !scene) marks.tip(null, []);
    else if (scene.form === "rows") marks.tip(pointer, rowFigures(scene, this.onPage(pointer).y));
    else if (overArea) marks.tip(pointer, ["This area", ...shareLines(this.areaShares() ?? [], scene.noun)]);
    else marks.tip(pointer, pointFigures(this.layout, scene.noun, pointer, hovered));
  }
}
