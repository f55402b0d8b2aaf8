// Two sides, element by element: the share of views that clicked, the change, and how sure that is.

import type { JSX } from "preact";
import type { Schemas } from "../../api/client.ts";
import { useLoad } from "../../api/useLoad.ts";
import { counted, formatCount, formatShare, signed } from "../../render/format.ts";
import { useVisit } from "../state/session.ts";
import { Answer, Notice } from "../ui/states.tsx";
import type { Column } from "../ui/Table.tsx";
import { ElementTable, type Selection } from "./ElementTable.tsx";
import { comparisonOf, type Side } from "./plan.ts";

type Row = Schemas["ComparedElement"];

const VERDICTS: Record<Row["verdict"], [name: string, tone: string]> = {
  higher: ["Higher", "warm"],
  lower: ["Lower", "cool"],
  unclear: ["No clear change", ""],
  small_sample: ["Small sample", ""],
};

interface Props {
  sides: [Side, Side];
  revision: unknown;
  selection: Selection;
}

function headline({ elements }: Schemas["Comparison"]): string {
  const changed = elements.filter(({ verdict }) => verdict === "higher" || verdict === "lower").length;
  if (changed > 0) return `${counted(changed, "element")} clearly changed`;
  const judged = elements.some(({ verdict }) => verdict === "unclear");
  return judged ? "No element clearly changed" : "The sample is too small to tell";
}

function Interval({ row, reach }: { row: Row; reach: number }): JSX.Element {
  const place = (value: number): number => 50 + 50 * Math.min(Math.max(value / reach, -1), 1);
  return (
    <span class={`interval ${VERDICTS[row.verdict][1]}`} aria-hidden="true">
      <span style={{ left: `${place(row.low)}%`, width: `${place(row.high) - place(row.low)}%` }} />
    </span>
  );
}

function columnsFor(rows: Row[], names: string): Column<Row>[] {
  const reach = Math.max(...rows.flatMap(({ low, high }) => [-low, high]), 0.01);
  return [
    {
      title: "Views that click",
      about: names,
      look: "number roomy",
      cell: (row) => (
        <>
          {formatShare(row.rate)} → {formatShare(row.rate2)}
          <span class="quiet small clipped">
            {formatCount(row.views_clicked)} → {formatCount(row.views_clicked2)}
          </span>
        </>
      ),
    },
    {
      title: "Points",
      about: "The change in percentage points, and its confidence interval",
      look: "number",
      cell: (row) => (
        <>
          {signed(row.difference * 100)}
          <span class="quiet small clipped">
            {signed(row.low * 100)} to {signed(row.high * 100)}
          </span>
        </>
      ),
    },
    {
      title: "Verdict",
      look: "number",
      cell: (row) => (
        <>
          <span class={`badge ${VERDICTS[row.verdict][1]}`}>{VERDICTS[row.verdict][0]}</span>
          <Interval row={row} reach={reach} />
        </>
      ),
    },
  ];
}

export function ComparePanel({ sides, revision, selection }: Props): JSX.Element {
  const { api } = useVisit();
  const asked = comparisonOf(sides);
  const comparison = useLoad(asked, () => api.get("sites/{site}/compare", asked), revision);
  return (
    <Answer of={comparison}>
      {(found) => {
        const names = `${sides[0].name} (${counted(found.first.views, "view")}) → ${sides[1].name} (${counted(found.second.views, "view")})`;
        return (
          <>
            <div>
              <h2>{headline(found)}</h2>
              <p class="quiet small">
                {names}. The intervals hold together with {Math.round(found.confidence * 100)}% confidence.
              </p>
            </div>
            {found.overlap && <Notice tone="warm">Some views are on both sides, which hides differences.</Notice>}
            {found.elements.length > 0 && (
              <ElementTable rows={found.elements} columns={columnsFor(found.elements, names)} selection={selection} />
            )}
          </>
        );
      }}
    </Answer>
  );
}
