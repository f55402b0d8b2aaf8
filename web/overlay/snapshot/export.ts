// The whole page with its heat, under a caption and a legend, as one PNG. It rearranges the document that it runs
// in, so it is given a frame of its own.

import { scaleOf } from "../../render/Legend.tsx";
import { DIFFERENCE, HEAT } from "../../render/palette.ts";
import type { Scene } from "../../render/scene.ts";
import type { Stage } from "../../render/stage.ts";
import { scrollContainer } from "../../shared/page.ts";
import { drawPage, unrollPage } from "./picture.ts";

const HEADER_HEIGHT = 64;
/** Browsers refuse a taller canvas, so a taller page is shrunk to fit, and never cut. */
const TALLEST_CANVAS = 32_000;
const MARGIN = 14;
const SCALE_WIDTH = 150;

export async function exportPng(stage: Stage, caption: string): Promise<Blob> {
  const height = unrollPage(scrollContainer(document));
  const scale = Math.min(TALLEST_CANVAS / (HEADER_HEIGHT + height), 1);
  const canvas = document.createElement("canvas");
  canvas.width = innerWidth * scale;
  canvas.height = (HEADER_HEIGHT + height) * scale;
  const context = canvas.getContext("2d");
  if (!context) throw new Error("The browser has no memory for an image of this page.");

  context.setTransform(scale, 0, 0, scale, 0, HEADER_HEIGHT * scale);
  await drawPage(context, height);
  const painted = stage.paintPage(context, height);
  context.setTransform(scale, 0, 0, scale, 0, 0);
  drawHeader(context, caption);
  if (painted) drawLegend(context, painted.scene, painted.peak);

  const png = await new Promise<Blob | null>((resolve) => canvas.toBlob(resolve));
  if (!png) throw new Error("The browser could not encode the image.");
  return png;
}

function drawHeader(context: CanvasRenderingContext2D, caption: string): void {
  context.fillStyle = "#17151f";
  context.fillRect(0, 0, innerWidth, HEADER_HEIGHT);
  context.fillStyle = "#fff";
  context.font = "600 13px system-ui, sans-serif";
  context.fillText(caption, MARGIN, 22, innerWidth - 2 * MARGIN);
}

function drawLegend(context: CanvasRenderingContext2D, scene: Scene, peak: number): void {
  const { title, ticks } = scaleOf(scene, peak);
  context.font = "11px system-ui, sans-serif";
  context.fillText(title, 2 * MARGIN + SCALE_WIDTH, 41);
  for (const [index, align] of (["left", "center", "right"] as const).entries()) {
    context.textAlign = align;
    context.fillText(ticks[index] as string, MARGIN + (SCALE_WIDTH * index) / 2, 55);
  }
  const colours = scene.difference ? DIFFERENCE : HEAT;
  const gradient = context.createLinearGradient(MARGIN, 0, MARGIN + SCALE_WIDTH, 0);
  for (const [index, colour] of colours.entries()) {
    gradient.addColorStop(index / (colours.length - 1), `rgb(${colour.join(" ")})`);
  }
  context.fillStyle = gradient;
  context.fillRect(MARGIN, 33, SCALE_WIDTH, 8);
}
