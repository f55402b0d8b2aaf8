// An element in a table, linked both ways with the page: choosing it outlines it there, and picking it there
// brings its row into view.

import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { formatCount } from "../../render/format.ts";
import type { ElementReport } from "../../render/scene.ts";
import { type Column, Table } from "../ui/Table.tsx";

export interface Selection {
  /** What the page on show says of each key. */
  elements: Map<string, ElementReport>;
  selected: string | null;
  onSelect(key: string | null): void;
}

const ROWS_AT_ONCE = 50;
const WHY = {
  hidden: "It is on this page but not shown, as in a closed menu. Choose Use page and open it to see its heat.",
  unmatched: "This page has no such element. Pick a snapshot from the time of the clicks.",
};

/** The name that the site gave an element, or else its key. */
export const nameOfKey = (key: string): string => /^\[(.*)\]$/.exec(key)?.[1] ?? key;

function ElementName({ id, selection }: { id: string; selection: Selection }): JSX.Element {
  const { label = "", placement = "placed" } = selection.elements.get(id) ?? {};
  const isSelected = selection.selected === id;
  const button = useRef<HTMLButtonElement>(null);
  useEffect(() => {
    // On a phone the table is below the page, and scrolling to it would take the page away.
    const panel = button.current?.closest(".panel");
    if (isSelected && panel && panel.scrollHeight > panel.clientHeight)
      button.current?.scrollIntoView({ block: "nearest" });
  }, [isSelected]);
  const name = label || nameOfKey(id);
  return (
    <button
      type="button"
      class="bare"
      ref={button}
      title={id}
      aria-pressed={isSelected}
      onClick={() => selection.onSelect(isSelected ? null : id)}
    >
      <span class="row tight">
        <span class="name clipped">{name}</span>
        {placement !== "placed" && (
          <span class="badge" title={WHY[placement]}>
            {placement}
          </span>
        )}
      </span>
      {name !== nameOfKey(id) && <code class="quiet clipped">{id}</code>}
    </button>
  );
}

interface Props<Row> {
  rows: Row[];
  columns: Column<Row>[];
  selection: Selection;
}

export function ElementTable<Row extends { key: string }>({ rows, columns, selection }: Props<Row>): JSX.Element {
  const [limit, setLimit] = useState(ROWS_AT_ONCE);
  const shown = rows.filter(({ key }, index) => index < limit || key === selection.selected);
  const name: Column<Row> = { title: "Element", cell: ({ key }) => <ElementName id={key} selection={selection} /> };
  return (
    <>
      <Table
        label="Elements"
        columns={[name, ...columns]}
        rows={shown}
        keyOf={({ key }) => key}
        current={selection.selected}
      />
      {rows.length > shown.length && (
        <button type="button" class="button" onClick={() => setLimit(limit * 3)}>
          Show more ({formatCount(rows.length - shown.length)} left)
        </button>
      )}
    </>
  );
}
