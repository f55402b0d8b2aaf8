// A site at a glance: its totals and trend, its pages, and where its visitors struggle.

import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import type { Schemas } from "../../api/client.ts";
import { type Period, periodBefore } from "../../api/period.ts";
import { useLoad } from "../../api/useLoad.ts";
import type { Live } from "../../api/useStatus.ts";
import { counted, formatCount, formatShare, signed } from "../../render/format.ts";
import { DateFilter, periodOf } from "../filters/DateFilter.tsx";
import { SourceFilter, sourceOf } from "../filters/SegmentFilters.tsx";
import { Install } from "../settings/Install.tsx";
import type { Route } from "../state/route.ts";
import { BASE, type Site, useVisit } from "../state/session.ts";
import { Heading } from "../ui/Brand.tsx";
import { Card, Figures } from "../ui/Card.tsx";
import { DownloadMenu } from "../ui/Downloads.tsx";
import { Icon } from "../ui/Icon.tsx";
import { Answer, Notice } from "../ui/states.tsx";
import { explainRefusal, Generated, Health, setUpFaults } from "./Health.tsx";
import { Pages } from "./Pages.tsx";
import { Struggles } from "./Struggles.tsx";
import { Trend } from "./Trend.tsx";

export interface SiteQuestion extends Period {
  site: string;
  source?: Schemas["Source"];
}

type Summary = Schemas["Summary"];

const TOTALS = [
  ["views", "Views"],
  ["clicks", "Clicks"],
  ["rage", "Rage clicks"],
  ["dead", "Dead clicks"],
  ["errors", "Error clicks"],
] as const;

export function Overview({ route, site, status }: { route: Route; site: Site; status: Live }): JSX.Element {
  const { api, session } = useVisit();
  const period = periodOf(route, site.today);
  const question: SiteQuestion = { site: site.name, ...period, source: sourceOf(route) };
  const revision = status.now?.change;
  const summarise = (parts: Partial<SiteQuestion>): Promise<Summary> =>
    api.get("sites/{site}/summary", { ...question, ...parts });
  const summary = useLoad(question, () => summarise({}), revision);
  const before = useLoad(question, () => summarise(periodBefore(period)), status.now?.generation);
  const unfiltered = useLoad(
    [period, !question.source],
    async () => question.source && summarise({ source: undefined }),
  );

  // Once shown, the snippet stays until the screen is left, so that its "received" can be seen.
  const isNew = useRef(false);
  isNew.current ||= summary.data?.views === 0 && before.data?.views === 0 && status.now?.last_beacon_at === null;
  const waiting = isNew.current && !status.now?.last_beacon_at && !summary.data?.views;
  const [fault] = isNew.current ? [] : setUpFaults(status);

  return (
    <div class="screen stack">
      <div class="row">
        <Heading title={site.name} />
        <Generated site={site.name} />
        {session?.demo && site.name === "demo" && (
          <a class="button compact" href={`${BASE}demo/`} target="_blank" rel="noopener">
            Open the shop
            <Icon name="open" />
          </a>
        )}
        <div class="row push">
          <DateFilter route={route} today={site.today} />
          <SourceFilter route={route} summary={unfiltered.data ?? summary.data} />
        </div>
      </div>
      <Health status={status} />
      {isNew.current && <Install site={site} status={status} />}
      {fault && <Notice tone="warm">{explainRefusal(fault)}</Notice>}
      {!waiting && (
        <>
          <Card
            title="Traffic"
            tools={
              <>
                <LiveCount status={status} />
                <DownloadMenu name="Days" path="sites/{site}/summary" parameters={question} />
              </>
            }
          >
            <Answer of={summary}>{(now) => <Traffic now={now} before={before.data} />}</Answer>
          </Card>
          <div class="columns">
            <Pages route={route} question={question} revision={revision} />
            <Struggles route={route} question={question} revision={revision} />
          </div>
        </>
      )}
    </div>
  );
}

function LiveCount({ status }: { status: Live }): JSX.Element | null {
  const views = status.now?.views_in_five_minutes;
  if (views === undefined) return null;
  return (
    <span class="row quiet">
      <span class={views > 0 ? "pulse good" : "pulse"} />
      {counted(views, "view")} in the last 5 minutes
    </span>
  );
}

function Traffic({ now, before }: { now: Summary; before: Summary | undefined }): JSX.Element {
  const figures = TOTALS.map(([total, name]) => {
    const earlier = before?.[total];
    const isBasic = total === "views" || total === "clicks";
    const trend = earlier ? `${signed((now[total] / earlier - 1) * 100, 0)}% on the period before` : undefined;
    const share = now.clicks > 0 ? `${formatShare(now[total] / now.clicks)} of clicks` : undefined;
    return { name, value: formatCount(now[total]), note: isBasic ? trend : share };
  });
  return (
    <>
      <Figures figures={figures} />
      {now.by_day.length > 1 && <Trend days={now.by_day} />}
      {now.excluded_views + now.excluded_clicks > 0 && (
        <p class="quiet small">
          The site's rules exclude a further {counted(now.excluded_views, "view")} and{" "}
          {counted(now.excluded_clicks, "click")}.
        </p>
      )}
    </>
  );
}
