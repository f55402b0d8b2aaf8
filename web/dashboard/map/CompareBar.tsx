// Starts a comparison, and sets what it compares.

import type { JSX } from "preact";
import type { Schemas } from "../../api/client.ts";
import { formatPeriod, type Period } from "../../api/period.ts";
import { DateLabel, PeriodForm } from "../filters/DateFilter.tsx";
import { VariantFilter, variantName } from "../filters/SegmentFilters.tsx";
import { change, type Route } from "../state/route.ts";
import { Choice } from "../ui/Choice.tsx";
import { Icon } from "../ui/Icon.tsx";
import { Menu, MenuItem } from "../ui/Menu.tsx";
import { baselinePeriod } from "./plan.ts";

interface Props {
  route: Route;
  summary: Schemas["Summary"] | undefined;
}

const MODES = [
  { value: "sides", label: "Side by side" },
  { value: "difference", label: "Difference" },
] as const;

const NO_COMPARISON: Route = { compare: "", from2: "", to2: "", variant2: "", mode: "", backdrop: "", backdrop2: "" };

export function CompareButton({ route, summary }: Props): JSX.Element {
  const all = summary?.by_variant.map(({ variant }) => variant) ?? [];
  const named = all.filter(Boolean);
  const [variant, variant2] = (named.length > 1 ? named : all).slice(0, 2).sort().map(variantName);
  const reset = { ...NO_COMPARISON, variant: route.compare === "variant" ? "" : route.variant };
  return (
    <Menu
      label={
        <>
          <Icon name="compare" />
          Compare
        </>
      }
    >
      <MenuItem onSelect={() => change({ ...reset, compare: "period" })}>With the period before</MenuItem>
      {variant2 && (
        <MenuItem onSelect={() => change({ ...reset, compare: "variant", variant, variant2 })}>Two variants</MenuItem>
      )}
    </Menu>
  );
}

export function CompareBar({ route, period, summary }: Props & { period: Period }): JSX.Element {
  const baseline = baselinePeriod(route, period);
  const byVariant = route.compare === "variant";
  return (
    <section class="row" aria-label="Comparison">
      <span class="quiet">Compare</span>
      {byVariant ? (
        <>
          <VariantFilter label="Baseline variant" route={route} part="variant" summary={summary} />
          <span class="quiet">with</span>
          <VariantFilter label="Other variant" route={route} part="variant2" summary={summary} />
        </>
      ) : (
        <>
          <Menu label={<DateLabel name={formatPeriod(baseline)} />}>
            <MenuItem onSelect={() => change({ from2: "", to2: "" })}>The period before</MenuItem>
            <PeriodForm period={baseline} onChange={({ from, to }) => change({ from2: from, to2: to })} />
          </Menu>
          <span class="quiet">with {formatPeriod(period)}</span>
        </>
      )}
      <div class="row push">
        <Choice
          label="Show as"
          value={route.mode === "difference" ? "difference" : "sides"}
          options={MODES}
          onChange={(mode) => change({ mode })}
        />
        <button
          type="button"
          class="button"
          onClick={() => change({ ...NO_COMPARISON, variant: byVariant ? "" : route.variant })}
        >
          <Icon name="close" />
          Stop comparing
        </button>
      </div>
    </section>
  );
}
