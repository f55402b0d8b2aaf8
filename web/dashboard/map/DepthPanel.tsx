// A scroll or attention map as figures, by depth. Choosing a depth scrolls the page there.

import type { JSX } from "preact";
import type { RowMap } from "../../api/maps.ts";
import { formatCount, formatSeconds, formatShare } from "../../render/format.ts";
import { Figures } from "../ui/Card.tsx";
import { Bar, type Column, Table } from "../ui/Table.tsx";

interface Props {
  maps: RowMap[];
  names: string[];
  onScroll(top: number): void;
}

const STEPS = [100, 200, 250, 500, 1000, 2000, 5000, 10_000, 100_000];
const MOST_ROWS = 16;
/** The chosen depth lands a little under the top, where a sticky bar will not cover it. */
const HEADROOM = 200;

const pixels = (length: number | null): string => (length === null ? "–" : `${formatCount(length)} px`);
const valueAt = (map: RowMap, y: number): number => map.values[Math.floor(y / map.step)] ?? 0;

export function DepthPanel({ maps, names, onScroll }: Props): JSX.Element {
  const last = maps.at(-1) as RowMap;
  const isScroll = last.kind === "scroll";
  const bottom = Math.max(...maps.map((map) => map.values.length * map.step));
  const step = STEPS.find((size) => bottom / size <= MOST_ROWS) ?? bottom;
  const depths = Array.from({ length: Math.ceil(bottom / step) }, (_, row) => row * step);
  const most = Math.max(...depths.map((y) => valueAt(last, y)), Number.MIN_VALUE);

  const columns: Column<number>[] = [
    {
      title: "Depth",
      cell: (y) => (
        <button type="button" class="bare" onClick={() => onScroll(y - HEADROOM)}>
          {y === 0 ? "Top" : pixels(y)}
          <Bar share={valueAt(last, y) / most} />
        </button>
      ),
    },
    ...maps.map((map, side) => ({
      title: names[side] || (isScroll ? "Views that get there" : "On screen per view"),
      look: "number",
      cell: (y: number) => (isScroll ? formatShare : formatSeconds)(valueAt(map, y)),
    })),
  ];
  const each = (text: (map: RowMap) => string): string => maps.map(text).join(" → ");
  const size = [
    { name: "Average fold", value: pixels(last.fold) },
    { name: "Page height", value: pixels(last.pageHeight) },
  ];
  return (
    <>
      <Figures
        figures={[
          { name: "Views", value: each(({ views }) => formatCount(views)) },
          ...(maps.length === 1 ? size : []),
        ]}
      />
      {depths.length > 0 && <Table label="Depths" columns={columns} rows={depths} keyOf={String} />}
    </>
  );
}
