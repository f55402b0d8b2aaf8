// What the tracker sends: raw facts about one page view. The server judges them, so a replay can change its mind.

/** 1 for yes and 0 for no. */
export type Flag = number;
export type Source = "direct" | "search" | "social" | "referral" | "email" | "paid" | "internal";

/** A point in page pixels, or in viewport pixels if `fixed`, and where it is inside its element, from 0 to 1. */
export interface Spot {
  x: number;
  y: number;
  el?: string;
  at?: [x: number, y: number];
  fixed: Flag;
}

export interface Click extends Spot {
  /** Milliseconds since the view began. */
  t: number;
  first: Flag;
  again: number;
  /** 0 for mouse, 1 for touch, 2 for pen, 3 for keyboard. */
  by: number;
  /** Milliseconds until the page reacted; -1 if it did not; absent if the tracker cannot tell. */
  react?: number;
  text?: Flag;
  /** Milliseconds until a script error. */
  error?: number;
  /** The click was sent before. This copy only reports its error. */
  late?: 1;
}

export interface Beacon {
  site: string;
  url: string;
  name?: string;
  variant?: string;
  source: Source;
  view: string;
  seq: number;
  /** Milliseconds since the view began, set at each attempt. */
  age?: number;
  viewport: [width: number, height: number];
  page: [width: number, height: number];
  depth: number;
  prev: number;
  clicks: Click[];
  rests: Spot[];
  attention: [top: number, bottom: number, milliseconds: number][];
}
