// Fetches what one map needs, for the dashboard and the overlay alike.

import { sumOf } from "../render/arrivals.ts";
import type { Api, Schemas } from "./client.ts";
import type { Period } from "./period.ts";

export type Kind = Schemas["MapKind"];
export type PointKind = Schemas["PointKind"];
export type Band = Schemas["Band"];

export const KINDS: Record<Kind, { name: string; noun: string }> = {
  click: { name: "Clicks", noun: "click" },
  scroll: { name: "Scroll", noun: "view" },
  attention: { name: "Attention", noun: "view" },
  move: { name: "Moves", noun: "pointer rest" },
  rage: { name: "Rage", noun: "rage click" },
  dead: { name: "Dead", noun: "dead click" },
  error: { name: "Errors", noun: "error click" },
};

export const ALL_KINDS = Object.keys(KINDS) as Kind[];

export interface Question extends Period {
  site: string;
  url: string;
  /** Absent in the overlay, which gives its `width`. */
  band?: Band;
  width?: number;
  /** Empty for the views that had no variant. */
  variant?: string;
  source?: Schemas["Source"];
}

interface Common {
  views: number;
  /** How much there is to draw. */
  amount: number;
  pageHeight: number | null;
  meta: Schemas["Meta"];
}

export interface PointMap extends Common {
  kind: PointKind;
  table: Schemas["ElementTable"];
  loose: Schemas["ClickMap"];
  /** Every point by its page position, for a map with no elements behind it. */
  pixels: Schemas["ClickMap"] | null;
}

export interface RowMap extends Common {
  kind: "scroll" | "attention";
  step: number;
  /** For each step down the page, the share of views that reach it or the seconds that it is on screen per view. */
  values: number[];
  fold: number | null;
}

export type MapData = PointMap | RowMap;

export const isPoints = (map: MapData): map is PointMap => "table" in map;

const REACH_STEP = 8;

export async function loadMap(api: Api, question: Question, kind: Kind, withPixels = false): Promise<MapData> {
  if (kind === "scroll") {
    const { views, reach, page_height, average_fold, meta } = await api.get("sites/{site}/scroll", question);
    const values: number[] = [];
    for (const [index, [, count = 0]] of reach.entries()) {
      const end = (reach[index + 1]?.[0] ?? 0) / REACH_STEP;
      while (values.length < end) values.push(count / Math.max(views, 1));
    }
    const amount = values.length > 0 ? views : 0;
    return { kind, views, amount, meta, values, step: REACH_STEP, pageHeight: page_height, fold: average_fold };
  }
  if (kind === "attention") {
    const { views, attention, step, page_height, average_fold, meta } = await api.get(
      "sites/{site}/attention",
      question,
    );
    const values = attention.map(([, millis = 0]) => millis / 1000 / Math.max(views, 1));
    const amount = values.some(Boolean) ? views : 0;
    return { kind, views, amount, meta, values, step, pageHeight: page_height, fold: average_fold };
  }
  const [table, loose, pixels] = await Promise.all([
    api.get("sites/{site}/elements", { ...question, grid: kind }),
    api.get("sites/{site}/clicks", { ...question, kind, part: "loose" }),
    withPixels ? api.get("sites/{site}/clicks", { ...question, kind, part: "all" }) : null,
  ]);
  const amount = table.elements.reduce((sum, { cells }) => sum + sumOf(cells), loose.total);
  return { kind, views: table.views, amount, meta: table.meta, pageHeight: loose.page_height, table, loose, pixels };
}
