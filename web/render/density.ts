// Turns weighted points into a smooth field: about how many points lie near each spot.
// The cost follows the field's size and is one addition a point, so 100,000 cells draw as fast as 100.

/** Page pixels along one side of a sample. */
export const SAMPLE = 4;
/** Page pixels that a point's heat reaches. */
export const RADIUS = 28;

const REACH = RADIUS / SAMPLE;
const KERNEL = Float32Array.from({ length: 2 * REACH + 1 }, (_, tap) => Math.exp(-4.5 * ((tap - REACH) / REACH) ** 2));

/** A field over a rectangle of `width` by `height` pixels, with a margin for heat that spills in from outside. */
export class Density {
  readonly columns: number;
  readonly rows: number;
  readonly values: Float32Array;

  constructor(width: number, height: number) {
    this.columns = Math.ceil(width / SAMPLE) + 2 * REACH;
    this.rows = Math.ceil(height / SAMPLE) + 2 * REACH;
    this.values = new Float32Array(this.columns * this.rows);
  }

  /** Shares the weight among the four nearest samples, so that heat glides as the page scrolls. */
  add(x: number, y: number, weight: number): void {
    const column = x / SAMPLE + REACH - 0.5;
    const row = y / SAMPLE + REACH - 0.5;
    if (!(column >= 0 && row >= 0 && column < this.columns - 1 && row < this.rows - 1)) return;
    const right = column % 1;
    const below = row % 1;
    const index = Math.floor(row) * this.columns + Math.floor(column);
    this.raise(index, weight * (1 - right) * (1 - below));
    this.raise(index + 1, weight * right * (1 - below));
    this.raise(index + this.columns, weight * (1 - right) * below);
    this.raise(index + this.columns + 1, weight * right * below);
  }

  /** Spreads every point into a bell. Call it once, after the last `add`. */
  blur(): void {
    const across = new Float32Array(this.values.length);
    spread(this.values, across, 1, this.columns);
    this.values.fill(0);
    spread(across, this.values, this.columns, this.rows);
  }

  peak(): number {
    let peak = 0;
    for (let index = 0; index < this.values.length; index++) {
      peak = Math.max(peak, Math.abs(this.values[index] as number));
    }
    return peak;
  }

  private raise(index: number, amount: number): void {
    this.values[index] = (this.values[index] as number) + amount;
  }
}

/** One pass of the bell along an axis whose `length` samples lie `stride` apart. Empty samples cost nothing. */
function spread(from: Float32Array, into: Float32Array, stride: number, length: number): void {
  for (let index = 0; index < from.length; index++) {
    const value = from[index] as number;
    if (value === 0) continue;
    const position = Math.floor(index / stride) % length;
    const last = Math.min(REACH, length - 1 - position);
    for (let tap = -Math.min(REACH, position); tap <= last; tap++) {
      const target = index + tap * stride;
      into[target] = (into[target] as number) + value * (KERNEL[tap + REACH] as number);
    }
  }
}
