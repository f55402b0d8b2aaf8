// What the dashboard and the page in its frame say to each other. The page greets its parent once and hands it
// a message port, which carries everything after that.

import type { Look, Report, Scene } from "../render/scene.ts";
import type { Capture } from "./snapshot/format.ts";

/** The tracker loads the overlay, and counts no view, in a window whose name starts with "heatlog:". */
export const TAB_NAME = "heatlog:overlay";
/** A site can read the variant on show from its frame's name, and render that one. */
export const frameName = (variant?: string): string => (variant ? `heatlog:variant=${variant}` : "heatlog:frame");

export interface Greeting {
  heatlog: "hello";
  url: string;
}

export type Command =
  | { type: "open"; page: { from: "live" } | { from: "snapshot"; bytes: Blob } | { from: "blank"; height: number } }
  | { type: "show"; scene: Scene | null }
  | { type: "look"; look: Look }
  | { type: "select"; key: string | null }
  | { type: "scroll"; top: number }
  | { type: "capture" }
  | { type: "export"; caption: string };

export type Reply =
  | { type: "opened" }
  | { type: "report"; report: Report }
  | { type: "picked"; key: string | null }
  | { type: "scrolled"; top: number }
  | { type: "captured"; capture: Capture }
  | { type: "exported"; png: Blob }
  | { type: "failed"; command: Command["type"]; message: string };
