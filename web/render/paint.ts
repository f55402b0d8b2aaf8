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

/** A few points get up to this much opacity, and a lone one half of it, however high the peak is. */
const FLOOR_OPACITY = 0.42;

const tableOf = (scale: readonly Rgb[]): Uint8Array =>
  Uint8Array.from(Array.from({ length: STEPS + 1 }, (_, step) => colourAt(scale, step / STEPS)).flat());
const HEAT_TABLE = tableOf(HEAT);
const DIFFERENCE_TABLE = tableOf(DIFFERENCE);

/** Makes the canvas one pixel a sample, margin included. Whoever shows it stretches it, which smooths it for free. */
export function paintPoints(
  canvas: HTMLCanvasElement,
  density: Density,
  { difference, layers }: PointScene,
  { peak, look }: { peak: number; look: Look },
): Box {
  const { columns, rows, values } = density;
  const colours = difference ? DIFFERENCE_TABLE : HEAT_TABLE;
  const onePoint = layers[0]?.weight ?? 1;
  const noise = look.threshold * peak;
  const fullAlpha = 255 * look.opacity;
  const bytes = new Uint8Array(4 * values.length);
  for (let index = 0; index < values.length && peak > 0; index++) {
    const value = values[index] as number;
    if (value === 0 || Math.abs(value) < noise) continue;
    const level = intensity(value / peak);
    const position = difference ? 0.5 + (Math.sign(value) * level) / 2 : level;
    const colour = 3 * Math.floor(position * STEPS + 0.5);
    bytes[4 * index] = colours[colour] as number;
    bytes[4 * index + 1] = colours[colour + 1] as number;
    bytes[4 * index + 2] = colours[colour + 2] as number;
    const floor = difference ? 0 : (FLOOR_OPACITY * value) / (value + onePoint);
    bytes[4 * index + 3] = fullAlpha * (floor + (1 - floor) * Math.min(level * 2.4, 1));
  }
  canvas.width = columns;
  canvas.height = rows;
  canvas.getContext("2d")?.putImageData(new ImageData(new Uint8ClampedArray(bytes.buffer), columns), 0, 0);
  return { left: -RADIUS, top: -RADIUS, width: columns * SAMPLE, height: rows * SAMPLE };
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
