// Every table of the dashboard. The first column names the row and takes the spare width.

import type { ComponentChildren, JSX } from "preact";

export interface Column<Row> {
  title: string;
  /** What the column measures, for a tooltip. */
  about?: string;
  /** `number` aligns it, and `roomy` drops it on a phone. */
  look?: string;
  cell(row: Row): ComponentChildren;
  sort?: { active: boolean; select(): void };
}

interface Props<Row> {
  label: string;
  columns: Column<Row>[];
  rows: readonly Row[];
  keyOf(row: Row): string;
  current?: string | null;
}

export function Table<Row>({ label, columns, rows, keyOf, current }: Props<Row>): JSX.Element {
  const [first, ...rest] = columns;
  return (
    <div class="table">
      <table aria-label={label}>
        <thead>
          <tr>
            {columns.map(({ title, about, look, sort }) => (
              <th
                key={title}
                scope="col"
                class={look}
                title={about}
                aria-sort={sort?.active ? "descending" : undefined}
              >
                {sort ? (
                  <button type="button" class="bare" onClick={sort.select}>
                    {sort.active && <span aria-hidden="true">↓ </span>}
                    {title}
                  </button>
                ) : (
                  title
                )}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={keyOf(row)} aria-current={keyOf(row) === current || undefined}>
              <th scope="row" class="wide">
                {first?.cell(row)}
              </th>
              {rest.map((column) => (
                <td key={column.title} class={column.look}>
                  {column.cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** A thin bar under a row's name. */
export function Bar({ share }: { share: number }): JSX.Element {
  return <span class="bar" style={{ width: `${Math.min(share, 1) * 100}%` }} />;
}
