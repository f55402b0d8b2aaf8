// Colours a field of points, or the rows of a scroll or attention map, onto a canvas. It knows nothing of the page.

import { type Density, RADIUS, SAMPLE } from "./density.ts";
import { colourAt, DIFFERENCE, HEAT, intensity, type Rgb } from "./palette.ts";
import type { Look, PointScene, RowScene } from "./scene.ts";

export interface Box {
  left: number;
  top: number;
  width: number;
  height: number;
}

const STEPS = 256;
/** Row maps cover the whole page, which has to stay legible beneath them. */
const ROW_OPACITY = 0.52;

/** A lone point keeps this much of the opacity, however high the peak is. */
const LONE_OPACITY = 0.45;

export function paintPoints(
  context: CanvasRenderingContext2D,
  density: Density,
  scene: PointScene,
  { peak, look }: { peak: number; look: Look },
): void {
  if (peak === 0) return;
  const colours = Array.from({ length: STEPS + 1 }, (_, step) =>
    colourAt(scene.difference ? DIFFERENCE : HEAT, step / STEPS),
  );
  const loneOpacity = scene.difference ? 0 : LONE_OPACITY;
  const onePoint = scene.layers[0]?.weight ?? 1;
  const image = new ImageData(density.columns, density.rows);
  for (let index = 0; index < density.values.length; index++) {
    const value = density.values[index] as number;
    if (value === 0 || Math.abs(value) < look.threshold * peak) continue;
    const level = intensity(value / peak);
    const position = scene.difference ? 0.5 + (Math.sign(value) * level) / 2 : level;
    const colour = colours[Math.round(position * STEPS)] as Rgb;
    const opacity = Math.max(Math.min(level * 2.8, 1), loneOpacity * Math.min(value / onePoint, 1));
    image.data[4 * index] = colour[0];
    image.data[4 * index + 1] = colour[1];
    image.data[4 * index + 2] = colour[2];
    image.data[4 * index + 3] = 255 * look.opacity * opacity;
  }
  const samples = new OffscreenCanvas(density.columns, density.rows);
  samples.getContext("2d")?.putImageData(image, 0, 0);
  context.drawImage(samples, -RADIUS, -RADIUS, density.columns * SAMPLE, density.rows * SAMPLE);
}

export function rowPeak(scene: RowScene): number {
  if (scene.unit === "share" && !scene.difference) return 1;
  return scene.values.reduce((peak, value) => Math.max(peak, Math.abs(value)), 0);
}

/** The value at page pixel `y`. Below the last row nobody was. */
export function rowValue(scene: RowScene, y: number): number {
  return scene.values[Math.floor(y / scene.step)] ?? 0;
}

/** Fills `box` with the rows, given that page pixel 0 lies at `pageTop` on the canvas. */
export function paintRows(
  context: CanvasRenderingContext2D,
  scene: RowScene,
  where: { box: Box; pageTop: number },
  style: { peak: number; look: Look },
): void {
  const { box, pageTop } = where;
  if (style.peak === 0 || box.height <= 0) return;
  const gradient = context.createLinearGradient(0, box.top, 0, box.top + box.height);
  const stops = Math.ceil(box.height / SAMPLE);
  for (let stop = 0; stop <= stops; stop++) {
    const share = smoothRowValue(scene, box.top - pageTop + (box.height * stop) / stops) / style.peak;
    const colour = scene.difference ? colourAt(DIFFERENCE, 0.5 + share / 2) : colourAt(HEAT, share);
    const alpha = Math.abs(share) < style.look.threshold ? 0 : style.look.opacity * ROW_OPACITY;
    gradient.addColorStop(stop / stops, `rgb(${colour.join(" ")} / ${alpha})`);
  }
  context.fillStyle = gradient;
  context.fillRect(box.left, box.top, box.width, box.height);

  let lastLabel = Number.NEGATIVE_INFINITY;
  let labelLeft = box.left;
  for (const line of scene.lines) {
    const y = Math.round(pageTop + line.y);
    // Labels of lines that lie close together stand side by side.
    if (y - lastLabel > 26 / style.look.zoom) labelLeft = box.left;
    lastLabel = y;
    if (y < box.top || y > box.top + box.height) continue;
    labelLeft = paintLine(context, line.label, { y, box, labelLeft, scale: 1 / style.look.zoom });
  }
}

function smoothRowValue(scene: RowScene, y: number): number {
  const above = Math.max(y - scene.step / 2, 0);
  const part = (above / scene.step) % 1;
  return rowValue(scene, above) * (1 - part) + rowValue(scene, above + scene.step) * part;
}

/** Draws a labelled rule across the box, and returns where the label ends. */
function paintLine(
  context: CanvasRenderingContext2D,
  label: string,
  { y, box, labelLeft, scale }: { y: number; box: Box; labelLeft: number; scale: number },
): number {
  context.font = `600 ${12 * scale}px Inter, system-ui, sans-serif`;
  context.textBaseline = "middle";
  const left = labelLeft + 10 * scale;
  const width = context.measureText(label).width + 18 * scale;
  context.fillStyle = "#17151f";
  context.fillRect(left, y - scale / 2, box.left + box.width - left, scale);
  context.beginPath();
  context.roundRect(left, y - 11 * scale, width, 22 * scale, 11 * scale);
  context.fill();
  context.fillStyle = "#fff";
  context.fillText(label, left + 9 * scale, y + scale / 2);
  return left + width;
}
