// Turns weighted points into a smooth field: about how many points lie near each spot.
// The cost follows the field's size and is one addition a point, so 100,000 cells draw as fast as 100.

/** Page pixels along one side of a sample. */
export const SAMPLE = 4;
/** Page pixels that a point's heat reaches. */
export const RADIUS = 28;

const REACH = RADIUS / SAMPLE;
const KERNEL = Float32Array.from({ length: REACH + 1 }, (_, tap) => Math.exp(-4.5 * (tap / REACH) ** 2));

/** A field over a rectangle of `width` by `height` pixels, with a margin for heat that spills in from outside. */
export class Density {
  readonly columns: number;
  readonly rows: number;
  readonly values: Float32Array;
  /** Which rows hold a point. Most of a real page's hold none, and cost nothing. */
  private readonly filled: Uint8Array;

  constructor(width: number, height: number) {
    this.columns = Math.ceil(width / SAMPLE) + 2 * REACH;
    this.rows = Math.ceil(height / SAMPLE) + 2 * REACH;
    this.values = new Float32Array(this.columns * this.rows);
    this.filled = new Uint8Array(this.rows);
  }

  /** Shares the weight among the four nearest samples, so that heat glides as the page scrolls. */
  add(x: number, y: number, weight: number): void {
    const column = x / SAMPLE + REACH - 0.5;
    const row = y / SAMPLE + REACH - 0.5;
    if (!(column >= 0 && row >= 0 && column < this.columns - 1 && row < this.rows - 1)) return;
    const top = Math.floor(row);
    const right = column - Math.floor(column);
    const below = row - top;
    const index = top * this.columns + Math.floor(column);
    this.filled[top] = 1;
    this.filled[top + 1] = 1;
    this.raise(index, weight * (1 - right) * (1 - below));
    this.raise(index + 1, weight * right * (1 - below));
    this.raise(index + this.columns, weight * (1 - right) * below);
    this.raise(index + this.columns + 1, weight * right * below);
  }

  /** Spreads every point into a bell. Call it once, after the last `add`. */
  blur(): void {
    const across = new Float32Array(this.values.length);
    const { columns, rows, values, filled } = this;
    const blurRow = (from: Float32Array, into: Float32Array, row: number, stride: number): void =>
      spread(from, into, row * columns + REACH, (row + 1) * columns - REACH, stride);
    for (let row = 0; row < rows; row++) {
      if (filled[row]) blurRow(values, across, row, 1);
    }
    values.fill(0);
    for (let row = REACH; row < rows - REACH; row++) {
      if (filled.subarray(row - REACH, row + REACH + 1).includes(1)) blurRow(across, values, row, columns);
    }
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

/**
 * One pass of the bell, over samples that lie `stride` apart. The margin that the bell cannot be centred on stays
 * as it is, empty: it is outside the rectangle.
 */
function spread(from: Float32Array, into: Float32Array, start: number, end: number, stride: number): void {
  for (let index = start; index < end; index++) {
    let sum = from[index] as number;
    for (let tap = 1, offset = stride; tap <= REACH; tap++, offset += stride) {
      sum += ((from[index - offset] as number) + (from[index + offset] as number)) * (KERNEL[tap] as number);
    }
    into[index] = sum;
  }
}
