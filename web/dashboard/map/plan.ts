// Reads the address as a plan: which map, and for which one or two sets of views.

import { ALL_KINDS, type Band, type Kind, type Question } from "../../api/maps.ts";
import { formatPeriod, isDay, type Period, periodBefore } from "../../api/period.ts";
import { variantOf } from "../filters/SegmentFilters.tsx";
import type { Route } from "../state/route.ts";

export interface Side {
  /** Empty unless it is compared. */
  name: string;
  question: Question & { band: Band };
}

export interface Plan {
  kind: Kind;
  /** In a comparison, the baseline comes first. */
  sides: [Side] | [Side, Side];
  /** Both sides share one pane. */
  difference: boolean;
}

export const kindOf = (route: Route, usual: Kind = "click"): Kind =>
  ALL_KINDS.find((kind) => kind === route.kind) ?? usual;

export function baselinePeriod({ from2, to2 }: Route, period: Period): Period {
  return isDay(from2) && isDay(to2) ? { from: from2, to: to2 } : periodBefore(period);
}

export function planOf(route: Route, question: Side["question"]): Plan {
  const kind = kindOf(route);
  const difference = route.mode === "difference";
  if (route.compare === "period") {
    const side = (period: Period): Side => ({
      name: formatPeriod(period),
      question: { ...question, from: period.from, to: period.to },
    });
    return { kind, difference, sides: [side(baselinePeriod(route, question)), side(question)] };
  }
  if (route.compare === "variant" && route.variant && route.variant2) {
    const side = (name: string): Side => ({
      name: `Variant ${name}`,
      question: { ...question, variant: variantOf(name) },
    });
    return { kind, difference, sides: [side(route.variant), side(route.variant2)] };
  }
  return { kind, difference: false, sides: [{ name: "", question }] };
}

/** The parameters of the API's `compare`. */
export function comparisonOf([first, second]: [Side, Side]): Question & {
  from2: string;
  to2: string;
  variant2?: string;
} {
  return { ...first.question, from2: second.question.from, to2: second.question.to, variant2: second.question.variant };
}
