// One map's totals, where each of its points went, and its elements.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Schemas } from "../../api/client.ts";
import { KINDS, type PointMap } from "../../api/maps.ts";
import { sumOf } from "../../render/arrivals.ts";
import { counted, formatCount, formatShare } from "../../render/format.ts";
import type { Report } from "../../render/scene.ts";
import { capitalised } from "../filters/SegmentFilters.tsx";
import { Figures } from "../ui/Card.tsx";
import type { Column } from "../ui/Table.tsx";
import { ElementTable, type Selection } from "./ElementTable.tsx";

interface Props {
  map: PointMap;
  counts: Report["counts"] | undefined;
  selection: Selection;
}

type Row = Schemas["ElementRow"] & { count: number; clickedShare: number };

export function ElementPanel({ map, counts, selection }: Props): JSX.Element {
  const [order, setOrder] = useState<"count" | "clickedShare">("count");
  const { noun, name } = KINDS[map.kind];
  const repeated = map.kind === "click" ? map.table.repeated : 0;
  const total = map.amount + repeated;
  const rows = map.table.elements
    .map(
      (row): Row => ({
        ...row,
        count: sumOf(row.cells),
        clickedShare: Math.min(row.views_clicked / Math.max(row.views_seen, 1), 1),
      }),
    )
    .filter(({ count }) => count > 0)
    .sort((first, second) => second[order] - first[order]);

  const sort = (by: typeof order): Column<Row>["sort"] => ({ active: order === by, select: () => setOrder(by) });
  const columns: Column<Row>[] = [
    { title: name, look: "number", sort: sort("count"), cell: ({ count }) => formatCount(count) },
    {
      title: "Share",
      about: `Of all ${noun}s on the map`,
      look: "number quiet",
      cell: ({ count }) => formatShare(count / map.amount),
    },
  ];
  if (map.kind === "click") {
    const about = "Of the views that scrolled far enough to see it, the share that clicked it";
    columns.push({
      title: "Rate",
      about,
      look: "number quiet",
      sort: sort("clickedShare"),
      cell: ({ clickedShare, views_seen }) => (views_seen > 0 ? formatShare(clickedShare) : "–"),
    });
  }

  const tally = counts && [
    `${formatCount(counts.placed)} placed`,
    `${formatCount(counts.hidden)} hidden`,
    `${formatCount(counts.unmatched)} unmatched`,
    ...(repeated > 0 ? [`${formatCount(repeated)} repeated, left off`] : []),
  ];
  return (
    <>
      <Figures
        figures={[
          { name: "Views", value: formatCount(map.views) },
          { name: capitalised(`${noun}s`), value: formatCount(total) },
          { name: "Per view", value: map.views > 0 ? (total / map.views).toFixed(2) : "–" },
        ]}
      />
      {total > 0 && <p class="quiet small tally">{tally?.join(" · ") ?? "Placing…"}</p>}
      {rows.length > 0 && <ElementTable rows={rows} columns={columns} selection={selection} />}
      {map.loose.total > 0 && (
        <p class="quiet small">
          Not in the table: {counted(map.loose.total, noun)} with no element, placed by position.
        </p>
      )}
    </>
  );
}
