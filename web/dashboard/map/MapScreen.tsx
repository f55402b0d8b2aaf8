// A page's map for someone signed in: every filter, comparing, the overlay and sharing.

import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { Schemas } from "../../api/client.ts";
import type { Band } from "../../api/maps.ts";
import { useLoad } from "../../api/useLoad.ts";
import type { Live } from "../../api/useStatus.ts";
import { ALL_BANDS, BANDS } from "../filters/bands.ts";
import { DateFilter, periodOf } from "../filters/DateFilter.tsx";
import { SourceFilter, sourceOf, VariantFilter, variantOf } from "../filters/SegmentFilters.tsx";
import { Generated, Health } from "../overview/Health.tsx";
import { change, type Route } from "../state/route.ts";
import { type Site, useVisit } from "../state/session.ts";
import { Choice } from "../ui/Choice.tsx";
import { Icon } from "../ui/Icon.tsx";
import { Answer } from "../ui/states.tsx";
import { CompareBar, CompareButton } from "./CompareBar.tsx";
import { KindChoice } from "./KindChoice.tsx";
import { MapBody } from "./MapBody.tsx";
import { OverlayButton } from "./OverlayButton.tsx";
import { PagePicker } from "./PagePicker.tsx";
import { kindOf, planOf } from "./plan.ts";
import { ShareButton } from "./ShareButton.tsx";

interface Props {
  route: Route;
  url: string;
  site: Site;
  status: Live;
}

const compact = new Intl.NumberFormat("en", { notation: "compact" });

export function busiestBand(summary: Schemas["Summary"]): Band {
  const viewsOf = (band: Band): number => summary.by_band.find((row) => row.band === band)?.views ?? 0;
  return ALL_BANDS.reduce((best, band) => (viewsOf(band) > viewsOf(best) ? band : best));
}

export function MapScreen({ route, url, site, status }: Props): JSX.Element {
  const { api, session } = useVisit();
  const page = { site: site.name, url, ...periodOf(route, site.today) };
  const segment = { variant: variantOf(route.variant), source: sourceOf(route) };
  const whole = useLoad(page, () => api.get("sites/{site}/summary", page), status.now?.change);

  // The page and band on show hold while dates and filters change and visits arrive.
  const found = useMemo(() => ({}) as { summary?: Schemas["Summary"]; band?: Band }, [url]);
  if (whole.data) found.summary = whole.data;
  if (whole.data && whole.data.views + whole.data.clicks > 0) found.band ??= busiestBand(whole.data);
  const { summary } = found;
  const band = ALL_BANDS.find((name) => name === route.band) ?? found.band ?? "desktop";
  const question = { ...page, ...segment, band };
  const plan = planOf(route, question);

  const filtered = { ...page, ...segment, ...(route.compare === "variant" && { variant: undefined }) };
  const isFiltered = filtered.variant !== undefined || filtered.source !== undefined;
  const narrowed = useLoad(
    filtered,
    async () => (isFiltered ? api.get("sites/{site}/summary", filtered) : undefined),
    status.now?.change,
  );
  const byBand = (isFiltered ? narrowed.data : whole.data)?.by_band;
  const bands = ALL_BANDS.map((value) => ({
    value,
    label: (
      <>
        <Icon name={value} />
        <span class={value === band ? "" : "unseen"}>{BANDS[value].name}</span>
        <span class="quiet small">
          {byBand ? compact.format(byBand.find((row) => row.band === value)?.views ?? 0) : "…"}
        </span>
      </>
    ),
  }));

  return (
    <div class="map">
      <div class="row">
        <PagePicker route={route} question={page} name={summary?.meta.page ?? url} />
        <Generated site={site.name} />
        <div class="row push">
          <CompareButton route={route} summary={summary} />
          {summary?.url && <OverlayButton question={question} kind={plan.kind} address={summary.url} />}
          {session?.admin && plan.sides.length === 1 && <ShareButton question={question} kind={plan.kind} />}
        </div>
      </div>
      <div class="row">
        <KindChoice kind={kindOf(route)} />
        <div class="row push">
          <Choice
            label="Band"
            value={band}
            options={bands}
            onChange={(next) => change({ band: next, backdrop: undefined, backdrop2: undefined })}
          />
          <DateFilter route={route} today={site.today} />
          {route.compare !== "variant" && (
            <VariantFilter label="Variant" all="All variants" route={route} part="variant" summary={summary} />
          )}
          <SourceFilter route={route} summary={summary} />
        </div>
      </div>
      {route.compare && <CompareBar route={route} period={page} summary={summary} />}
      <Health status={status} />
      {summary && !whole.error ? (
        <MapBody
          key={`${url} ${band}`}
          route={route}
          plan={plan}
          summary={summary}
          today={site.today}
          status={status}
        />
      ) : (
        <Answer of={whole}>{() => null}</Answer>
      )}
    </div>
  );
}
