// Loads a plan's maps, and joins the panes that draw them to the panel that lists them.

import type { JSX } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import type { Schemas } from "../../api/client.ts";
import { loadMap, type MapData } from "../../api/maps.ts";
import { differenceOf, sceneOf } from "../../api/scenes.ts";
import { useLoad } from "../../api/useLoad.ts";
import type { Live } from "../../api/useStatus.ts";
import { DEFAULT_LOOK, type Report, type Scene } from "../../render/scene.ts";
import { adjust, type Route } from "../state/route.ts";
import { useVisit } from "../state/session.ts";
import { Answer } from "../ui/states.tsx";
import { rankBackdrops } from "../viewer/backdrop.ts";
import { Display, type DisplayOptions } from "../viewer/Display.tsx";
import { type Opened, Pane } from "../viewer/Pane.tsx";
import { ExportMenu } from "./ExportMenu.tsx";
import { Panel } from "./Panel.tsx";
import type { Plan, Side } from "./plan.ts";
import { WhyEmpty } from "./WhyEmpty.tsx";

interface Props {
  route: Route;
  plan: Plan;
  /** Of the page, in all bands and before any filter. */
  summary: Schemas["Summary"];
  today: string;
  status: Live;
}

/** One value for each of at most two panes. */
function usePerPane<Value>(): [(Value | null)[], (pane: number, value: Value | null) => void] {
  const [values, setValues] = useState<(Value | null)[]>([null, null]);
  return [values, (pane, value) => setValues((before) => before.with(pane, value))];
}

function scenesOf(plan: Plan, maps: MapData[], byPixels: boolean[]): (Scene | null)[] {
  const [first, second] = maps.map((map, side) => ({ map, name: plan.sides[side]?.name ?? "" }));
  if (plan.difference && first && second) return [differenceOf(first, second, byPixels[0] ?? false)];
  return maps.map((map, pane) => sceneOf(map, { byPixels: byPixels[pane] ?? false, perViews: maps.length > 1 }));
}

/** An empty page is as tall as the real one was, in steps, so that it is not rebuilt for every visit. */
const blankHeight = (maps: MapData[] = []): number =>
  Math.ceil(Math.max(...maps.map((map) => map.pageHeight ?? 0), 3000) / 1000) * 1000;

export function MapBody({ route, plan, summary, today, status }: Props): JSX.Element {
  const { api } = useVisit();
  const [options, setOptions] = useState<DisplayOptions>({ ...DEFAULT_LOOK, byPixels: false });
  const [opened, setOpened] = usePerPane<Opened>();
  const [reports, setReport] = usePerPane<Report>();
  const { kind, sides } = plan;
  const { site, url, band } = sides[0].question;

  const byPixels = opened.map((pane) => options.byPixels || pane?.page.from === "blank");
  const withPixels = byPixels.includes(true);
  const loadMaps = (): Promise<MapData[]> =>
    Promise.all(sides.map(({ question }) => loadMap(api, question, kind, withPixels)));
  const maps = useLoad([kind, sides], loadMaps, `${status.now?.change} ${withPixels}`);
  const snapshots = useLoad(url, () => api.get("sites/{site}/snapshots", { site, url, band }));
  // A snapshot may have been taken in the overlay's tab meanwhile.
  useEffect(() => {
    const refresh = (): unknown => document.hidden || snapshots.reload();
    document.addEventListener("visibilitychange", refresh);
    return () => document.removeEventListener("visibilitychange", refresh);
  }, []);
  const scenes = useMemo(() => scenesOf(plan, maps.data ?? [], byPixels), [maps.data, plan.difference, ...byPixels]);

  const panes: Side[] =
    plan.difference && sides[1] ? [{ ...sides[1], name: `${sides[1].name} less ${sides[0].name}` }] : sides;
  const peak = Math.max(...panes.map((_, pane) => (scenes[pane] && reports[pane]?.peak) || 0));
  const look = { ...options, peak: panes.length > 1 ? peak : null };
  const selected = route.element ?? null;
  const select = (key: string | null): void => adjust({ element: key ?? undefined });
  const scroll = (top: number, except?: number): void => {
    for (const [pane, other] of opened.entries()) if (pane !== except) other?.link.send({ type: "scroll", top });
  };
  const messageOf = (pane: number): JSX.Element | null => {
    if (!maps.data) return maps.error ? <p>The heat could not be loaded.</p> : <p class="late">Loading the heat…</p>;
    if (scenes[pane]) return null;
    const side = plan.difference
      ? Math.max(
          maps.data.findIndex(({ views }) => views === 0),
          0,
        )
      : pane;
    return <WhyEmpty map={maps.data[side] as MapData} summary={summary} status={status} />;
  };

  const layout = panes.length > 1 && band === "desktop" ? "two-wide" : sides.length > 1 ? "comparing" : "";
  return (
    <div class={`map-body ${layout}`}>
      <section class="viewer" aria-label="Map">
        <div class="panes">
          <Answer of={snapshots}>
            {(list) =>
              panes.map(({ name, question }, pane) => (
                <Pane
                  key={pane}
                  name={name}
                  question={question}
                  address={summary.url ?? ""}
                  backdrops={rankBackdrops(list.snapshots, question, today)}
                  chosen={pane === 0 ? route.backdrop : route.backdrop2}
                  pageHeight={blankHeight(maps.data)}
                  scene={scenes[pane] ?? null}
                  look={look}
                  selected={selected}
                  message={messageOf(pane)}
                  onOpened={(value) => setOpened(pane, value)}
                  onReport={(report) => setReport(pane, report)}
                  onPick={select}
                  onScroll={(top) => scroll(top, pane)}
                  onChoose={(id) => adjust(pane === 0 ? { backdrop: id } : { backdrop2: id })}
                  onSnapshot={snapshots.reload}
                />
              ))
            }
          </Answer>
        </div>
        <Display
          scene={scenes.find(Boolean) ?? null}
          peak={peak}
          covers={Math.max(...reports.map((report) => report?.covers ?? 0))}
          options={options}
          onChange={setOptions}
        >
          <ExportMenu
            plan={plan}
            look={look}
            panes={panes.map((side, pane) => ({ side, opened: opened[pane], scene: scenes[pane] }))}
          />
        </Display>
      </section>
      <section class="card panel stack" aria-label="Figures">
        <Answer of={maps}>
          {(data) => (
            <Panel
              plan={plan}
              maps={data}
              reports={reports}
              revision={status.now?.change}
              selected={selected}
              onSelect={select}
              onScroll={scroll}
            />
          )}
        </Answer>
      </section>
    </div>
  );
}
