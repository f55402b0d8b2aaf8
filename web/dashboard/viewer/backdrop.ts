// Chooses the page to draw the heat on: the one that looks most as the page did in the period.

import type { Schemas } from "../../api/client.ts";
import type { Question } from "../../api/maps.ts";
import { daysBetween, formatDay } from "../../api/period.ts";

type Snapshot = Schemas["SnapshotInfo"];

export interface Backdrop {
  /** "live", "none", or a snapshot's id. */
  id: string;
  name: string;
  snapshot?: Snapshot;
}

export const LIVE: Backdrop = { id: "live", name: "Live page" };
export const NO_PAGE: Backdrop = { id: "none", name: "No page" };

/**
 * Every backdrop, the best first. A snapshot of the variant asked for beats all else, and one of another variant
 * comes last. Among the rest the nearest in time wins: the live page counts as taken today, and loses a tie.
 * `snapshots` come newest first.
 */
export function rankBackdrops(snapshots: Snapshot[], question: Question, today: string): Backdrop[] {
  const distance = (day: string): number => Math.max(daysBetween(day, question.from), daysBetween(question.to, day), 0);
  const misfit = (variant: string): number => {
    if (!question.variant) return 1;
    return variant === question.variant ? 0 : variant === "" ? 1 : 2;
  };
  const candidates = snapshots.map((snapshot) => {
    const name = `Snapshot of ${formatDay(snapshot.day)}${snapshot.variant && `, ${snapshot.variant}`}`;
    const backdrop: Backdrop = { id: snapshot.id, name, snapshot };
    return { backdrop, misfit: misfit(snapshot.variant), distance: distance(snapshot.day) };
  });
  candidates.push({ backdrop: LIVE, misfit: 1, distance: distance(today) });
  candidates.sort((first, second) => first.misfit - second.misfit || first.distance - second.distance);
  return [...candidates.map(({ backdrop }) => backdrop), NO_PAGE];
}
