// The overlay's controls. The map follows the tab's address and width as the owner moves about the site.

import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useMemo, useState } from "preact/hooks";
import { type Api, isRefusal } from "../api/client.ts";
import { ALL_KINDS, isPoints, KINDS, type Kind, loadMap, type MapData } from "../api/maps.ts";
import { formatPeriod } from "../api/period.ts";
import { sceneOf } from "../api/scenes.ts";
import { useAction } from "../api/useAction.ts";
import { useLoad } from "../api/useLoad.ts";
import { useStatus } from "../api/useStatus.ts";
import { counted, formatCount } from "../render/format.ts";
import { Legend } from "../render/Legend.tsx";
import { DEFAULT_LOOK, type Look, type Report, type Scene } from "../render/scene.ts";
import { Stage } from "../render/stage.ts";
import type { HandOver } from "./handOver.ts";
import { capturePage } from "./snapshot/capture.ts";
import { uploadSnapshot } from "./snapshot/upload.ts";

/** `pushState` fires no event, so the address is watched. */
const WATCH_MS = 300;

function usePlace(): { address: string; width: number } {
  const [, setPlace] = useState("");
  useEffect(() => {
    const timer = setInterval(() => setPlace(`${innerWidth} ${location.href}`), WATCH_MS);
    return () => clearInterval(timer);
  }, []);
  return { address: location.href, width: innerWidth };
}

function useStage(scene: Scene | null, look: Look): Report | null {
  const [report, setReport] = useState<Report | null>(null);
  const stage = useMemo(() => new Stage({ report: setReport, picked() {}, scrolled() {} }), []);
  useLayoutEffect(() => () => stage.close(), []);
  useEffect(() => stage.show(scene), [scene]);
  useEffect(() => stage.setLook(look), [look]);
  return report;
}

function describe(map: MapData, report: Report | null): string {
  const views = counted(map.views, "view");
  if (map.views === 0 && map.amount === 0) return `No ${map.meta.band} views of this page in these dates`;
  if (!isPoints(map) || !report) return views;
  const { hidden, unmatched } = report.counts;
  const missing = [
    hidden > 0 && `${formatCount(hidden)} hidden`,
    unmatched > 0 && `${formatCount(unmatched)} unmatched`,
  ];
  return [views, counted(map.amount, KINDS[map.kind].noun), ...missing].filter(Boolean).join(" · ");
}

export function Toolbar({ api, handOver, onClose }: { api: Api; handOver: HandOver; onClose(): void }): JSX.Element {
  const { address, width } = usePlace();
  const [kind, setKind] = useState(handOver.kind);
  const [look, setLook] = useState({ ...DEFAULT_LOOK, inspect: false });
  const [onTop, setOnTop] = useState(false);
  const saving = useAction();

  const url = address === handOver.address ? handOver.question.url : address;
  const question = { ...handOver.question, url, band: undefined, width };
  const status = useStatus(api, question.site);
  const map = useLoad([question, kind], () => loadMap(api, question, kind), status.now?.change);
  const scene = useMemo(() => (map.data ? sceneOf(map.data, { byPixels: false, perViews: false }) : null), [map.data]);
  const report = useStage(scene, look);

  const error = map.error ?? status.error;
  const problem = isRefusal(error) ? "This overlay has expired. Open it again from the dashboard." : error?.message;
  const filters = [map.data?.meta.band, formatPeriod(question), question.variant, question.source];
  const toggle = (name: "inspect" | "hideCovers", label: string): JSX.Element => (
    <button type="button" aria-pressed={look[name]} onClick={() => setLook({ ...look, [name]: !look[name] })}>
      {label}
    </button>
  );
  const snapshot = async (): Promise<string> => uploadSnapshot(api, { ...question, address }, await capturePage());

  return (
    <section class={onTop ? "toolbar on-top" : "toolbar"} aria-label="heatlog">
      <select aria-label="Map" value={kind} onChange={(event) => setKind(event.currentTarget.value as Kind)}>
        {ALL_KINDS.map((value) => (
          <option key={value} value={value}>
            {KINDS[value].name}
          </option>
        ))}
      </select>
      <p>
        <strong role={problem ? "alert" : undefined}>
          {problem ?? (map.data ? describe(map.data, report) : "Loading…")}
        </strong>
        <span>{filters.filter(Boolean).join(" · ")}</span>
      </p>
      {scene && report && <Legend scene={scene} peak={report.peak} />}
      <div class="buttons">
        {toggle("inspect", "Inspect")}
        {(report?.covers ?? 0) > 0 && toggle("hideCovers", "Hide banners")}
        {handOver.maySnapshot && (
          <button type="button" onClick={() => saving.run(snapshot)}>
            {saving.busy ? "Saving…" : "Take snapshot"}
          </button>
        )}
        <button type="button" aria-label={onTop ? "Move down" : "Move up"} onClick={() => setOnTop(!onTop)}>
          {onTop ? "↓" : "↑"}
        </button>
        <button type="button" onClick={onClose}>
          Close
        </button>
      </div>
      <output>{saving.error?.message ?? saving.done}</output>
    </section>
  );
}
