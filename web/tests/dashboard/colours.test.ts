// The arithmetic of heat and the colours that stand for it. No browser.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Density, RADIUS, SAMPLE } from "../../render/density.ts";
import { colourAt, DIFFERENCE, HEAT, type Rgb } from "../../render/palette.ts";

function densityOf(points: [x: number, y: number, weight: number][]): Density {
  const density = new Density(400, 300);
  for (const point of points) density.add(...point);
  density.blur();
  return density;
}

function valueAt(density: Density, x: number, y: number): number {
  const sample = (pixel: number): number => Math.floor((pixel + RADIUS) / SAMPLE);
  return density.values[sample(y) * density.columns + sample(x)] as number;
}

test("the peak is the number of clicks on the busiest spot, and lies on it", () => {
  const density = densityOf([
    [102, 50, 7],
    [302, 202, 3],
  ]);
  assert.equal(density.peak(), 7);
  assert.equal(valueAt(density, 102, 50), 7);
  assert.equal(valueAt(density, 302, 202), 3);
  assert.equal(valueAt(density, 102 + RADIUS + SAMPLE, 50), 0);
});

test("heat at one edge does not wrap to the other, and heat just outside spills in", () => {
  const density = densityOf([[410, 150, 5]]);
  assert.ok(valueAt(density, 398, 150) > 0);
  for (let y = 0; y < 300; y += SAMPLE) assert.equal(valueAt(density, 0, y), 0);
});

test("equal rates cancel in a difference", () => {
  assert.ok(
    densityOf([
      [77, 91, 4],
      [77, 91, -4],
    ]).peak() < 1e-6,
  );
});

/** Roughly how red and green merge for a dichromat, in linear light. */
const EYES: Record<string, (red: number, green: number) => [number, number]> = {
  typical: (red, green) => [red, green],
  protanope: (red, green) => [0.11 * red + 0.89 * green, 0.11 * red + 0.89 * green],
  deuteranope: (red, green) => [0.29 * red + 0.71 * green, 0.29 * red + 0.71 * green],
};

for (const [name, mix] of Object.entries(EYES)) {
  const see = (colour: Rgb): { lightness: number; blueness: number } => {
    const [red = 0, green = 0, blue = 0] = colour.map((channel) => (channel / 255) ** 2.2);
    const [seenRed, seenGreen] = mix(red, green);
    return {
      lightness: 0.2126 * seenRed + 0.7152 * seenGreen + 0.0722 * blue,
      blueness: blue - (seenRed + seenGreen) / 2,
    };
  };

  test(`to a ${name} eye, more heat is always lighter, and gains and losses differ in hue`, () => {
    for (let step = 1; step <= 20; step++) {
      const lightnessAt = (at: number): number => see(colourAt(HEAT, at / 20)).lightness;
      assert.ok(lightnessAt(step) > lightnessAt(step - 1), `step ${step}`);
    }
    for (const distance of [0.15, 0.3, 0.5]) {
      assert.ok(see(colourAt(DIFFERENCE, 0.5 - distance)).blueness > 0.15);
      assert.ok(see(colourAt(DIFFERENCE, 0.5 + distance)).blueness < -0.15);
    }
  });
}
