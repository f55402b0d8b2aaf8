// The figures beside the map.

import type { JSX } from "preact";
import { isPoints, KINDS, type MapData, type RowMap } from "../../api/maps.ts";
import { shareLines } from "../../render/figures.ts";
import type { Report } from "../../render/scene.ts";
import { Notice } from "../ui/states.tsx";
import { ComparePanel } from "./ComparePanel.tsx";
import { DepthPanel } from "./DepthPanel.tsx";
import { ElementPanel } from "./ElementPanel.tsx";
import type { Selection } from "./ElementTable.tsx";
import type { Plan } from "./plan.ts";

interface Props extends Omit<Selection, "elements"> {
  plan: Plan;
  maps: MapData[];
  reports: (Report | null)[];
  revision: unknown;
  onScroll(top: number): void;
}

export function Panel({
  plan: { kind, sides },
  maps,
  reports,
  revision,
  selected,
  onSelect,
  onScroll,
}: Props): JSX.Element {
  const map = maps[0] as MapData;
  // An element that either side's page shows is not called missing.
  const found = reports.flatMap((report) => report?.elements ?? []);
  const elements = new Map([...found, ...found.filter(([, { placement }]) => placement === "placed")]);
  const selection = { elements, selected, onSelect };
  const areas = reports.flatMap((report) => shareLines(report?.area ?? [], KINDS[kind].noun));
  return (
    <>
      {areas.length > 0 && (
        <Notice>
          <strong>Selected area</strong>
          {areas.map((line) => (
            <p key={line}>{line}</p>
          ))}
        </Notice>
      )}
      {!isPoints(map) && (
        <DepthPanel maps={maps as RowMap[]} names={sides.map(({ name }) => name)} onScroll={onScroll} />
      )}
      {isPoints(map) && sides.length === 1 && (
        <ElementPanel map={map} counts={reports[0]?.counts} selection={selection} />
      )}
      {isPoints(map) && sides.length === 2 && <ComparePanel sides={sides} revision={revision} selection={selection} />}
      {isPoints(map) && sides.length === 2 && kind !== "click" && (
        <p class="quiet small">The table compares all clicks. Only the map is of {KINDS[kind].noun}s.</p>
      )}
      {maps.some(({ meta }) => meta.reduced) && (
        <p class="quiet small">
          This page had so much detail that some cells are coarser, or rare elements pooled as (other). Totals are
          exact.
        </p>
      )}
    </>
  );
}
