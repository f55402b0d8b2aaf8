// The colour scale of a scene, with its ends and its middle in the scene's own units.

import type { JSX } from "preact";
import { formatRounded, formatSeconds, signed } from "./format.ts";
import { cssGradient, DIFFERENCE, HEAT } from "./palette.ts";
import type { Scene } from "./scene.ts";

export interface Scale {
  title: string;
  ticks: [low: string, middle: string, high: string];
}

export function scaleOf(scene: Scene, peak: number): Scale {
  const around = (text: (value: number) => string): Scale["ticks"] => [text(-peak), "0", text(peak)];
  if (scene.form === "points") {
    const things = `${scene.noun}s`;
    const isRate = scene.perViews;
    const title = `${things} near a spot${isRate ? " per 100 views" : ""}`;
    if (scene.difference) return { title, ticks: around((value) => signed(value, peak < 10 ? 1 : 0)) };
    // The scale is a square root, so its middle is a quarter of the peak.
    return { title, ticks: ["0", formatRounded(peak / 4), formatRounded(isRate ? peak : Math.ceil(peak))] };
  }
  if (scene.unit === "seconds") {
    const title = "time on screen per view";
    if (scene.difference) return { title, ticks: around((value) => `${signed(value)} s`) };
    return { title, ticks: ["0", formatSeconds(peak / 2), formatSeconds(peak)] };
  }
  if (scene.difference) return { title: "points of reach", ticks: around((value) => signed(value * 100)) };
  return { title: "views that get there", ticks: ["0%", "50%", "100%"] };
}

export function Legend({ scene, peak }: { scene: Scene; peak: number }): JSX.Element {
  const { title, ticks } = scaleOf(scene, peak);
  return (
    <div class="legend" role="img" aria-label={`Colour scale: ${title}, from ${ticks[0]} to ${ticks[2]}`}>
      <span class="legend-title">{title}</span>
      <span class="legend-scale">
        <span class="legend-colours" style={{ background: cssGradient(scene.difference ? DIFFERENCE : HEAT) }} />
        <span>{ticks[0]}</span>
        <span>{ticks[1]}</span>
        <span>{ticks[2]}</span>
      </span>
    </div>
  );
}
