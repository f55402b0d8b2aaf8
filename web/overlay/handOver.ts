// How the dashboard gives a tab its credential and its map: in the address's fragment, which no server receives.
// The overlay takes it out of the address at once, and keeps it for that tab and origin only.

import type { Kind, Question } from "../api/maps.ts";
import { TAB_NAME } from "./protocol.ts";

export interface HandOver {
  token: string;
  maySnapshot: boolean;
  kind: Kind;
  question: Question;
  /** The address that `question.url` stands for. Any other is asked for as it is. */
  address: string;
}

const MARK = "#heatlog=";
const STORAGE_KEY = "heatlog-overlay";

export const addressWith = (handOver: HandOver): string =>
  `${handOver.address}${MARK}${encodeURIComponent(JSON.stringify(handOver))}`;

export function takeHandOver(): HandOver | null {
  // A router may already have rewritten the address. The navigation's own record still has it.
  const candidates = [location.href, performance.getEntriesByType("navigation")[0]?.name ?? ""];
  const [address, encoded] = candidates.find((candidate) => candidate.includes(MARK))?.split(MARK) ?? [];
  if (address && encoded) {
    sessionStorage.setItem(STORAGE_KEY, encoded);
    window.name = TAB_NAME;
    history.replaceState(history.state, "", address);
    dispatchEvent(new HashChangeEvent("hashchange", { newURL: address }));
  }
  try {
    return JSON.parse(decodeURIComponent(sessionStorage.getItem(STORAGE_KEY) ?? "null"));
  } catch {
    return null;
  }
}

/** The tab is a visitor's again. */
export function forgetHandOver(): void {
  sessionStorage.removeItem(STORAGE_KEY);
  window.name = "";
}
