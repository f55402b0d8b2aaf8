// The two colour scales, and how a value finds its place on them.
// Heat rises in lightness from end to end and the difference runs from blue to orange,
// so both stay readable with red-green colour blindness.

export type Rgb = readonly [number, number, number];

export const HEAT: readonly Rgb[] = [
  [48, 44, 170],
  [128, 44, 182],
  [208, 62, 132],
  [247, 118, 62],
  [253, 182, 40],
  [250, 244, 96],
];

export const DIFFERENCE: readonly Rgb[] = [
  [12, 70, 180],
  [70, 156, 236],
  [226, 226, 226],
  [252, 168, 64],
  [216, 92, 0],
];

/** The colour at `position`, from 0 to 1, along a scale. */
export function colourAt(scale: readonly Rgb[], position: number): Rgb {
  const place = Math.min(Math.max(position, 0), 1) * (scale.length - 1);
  const low = scale[Math.floor(place)] as Rgb;
  const high = scale[Math.ceil(place)] as Rgb;
  const mix = (channel: 0 | 1 | 2): number => Math.round(low[channel] + (high[channel] - low[channel]) * (place % 1));
  return [mix(0), mix(1), mix(2)];
}

export function cssGradient(scale: readonly Rgb[]): string {
  return `linear-gradient(to right, ${scale.map((colour) => `rgb(${colour.join(" ")})`).join(", ")})`;
}

/** Points use a square-root scale, on which one busy button does not wash out the rest of the page. */
export function intensity(shareOfPeak: number): number {
  return Math.sqrt(Math.min(Math.abs(shareOfPeak), 1));
}
