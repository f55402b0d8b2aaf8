// The site's pages: searched, sorted, and each a link to its map.

import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Schemas } from "../../api/client.ts";
import { useLoad } from "../../api/useLoad.ts";
import { counted, formatCount, formatShare } from "../../render/format.ts";
import { adjust, filtersOf, linkTo, type Route } from "../state/route.ts";
import { useVisit } from "../state/session.ts";
import { Card } from "../ui/Card.tsx";
import { DownloadMenu } from "../ui/Downloads.tsx";
import { Answer, Empty } from "../ui/states.tsx";
import { Bar, type Column, Table } from "../ui/Table.tsx";
import type { SiteQuestion } from "./Overview.tsx";

export interface ListProps {
  route: Route;
  question: SiteQuestion;
  revision: unknown;
}

type Row = Schemas["PageRow"];

const PAGE_SIZE = 15;
const EXPORT_ROWS = 10_000;
const TYPING_MS = 200;
const COUNTS = [
  ["views", "Views", ""],
  ["clicks", "Clicks", ""],
  ["rage", "Rage", "roomy"],
  ["dead", "Dead", "roomy"],
] as const;

/** The text once the typing has paused. */
export function useTyped(text: string): string {
  const [settled, setSettled] = useState(text);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(text), TYPING_MS);
    return () => clearTimeout(timer);
  }, [text]);
  return settled;
}

export function Pages({ route, question, revision }: ListProps): JSX.Element {
  const { api } = useVisit();
  const typed = useTyped((route.search ?? "").trim());
  const sort = COUNTS.find(([name]) => name === route.sort)?.[0] ?? "views";
  // A wildcard or a pasted address is looked up as a page. Anything else is searched for.
  const isAddress = /\*|:\/\//.test(typed);
  const listed = { ...question, sort, ...(isAddress ? { url: typed } : { search: typed }) };
  const [paging, setPaging] = useState({ of: "", offset: 0 });
  const offset = paging.of === JSON.stringify(listed) ? paging.offset : 0;
  const list = useLoad(
    [listed, offset],
    () => api.get("sites/{site}/pages", { ...listed, offset, limit: PAGE_SIZE }),
    revision,
  );

  const mapOf = (url: string): string => linkTo({ ...filtersOf(route), site: question.site, url });
  const most = Math.max(...(list.data?.pages.map((row) => row[sort]) ?? []), 1);
  const columns: Column<Row>[] = [
    {
      title: "Page",
      cell: (row) => (
        <>
          <a class="name clipped" href={mapOf(row.page)} title={row.page}>
            {row.page}
          </a>
          <Bar share={row[sort] / most} />
        </>
      ),
    },
    ...COUNTS.map(([name, title, look]) => ({
      title,
      look: `number ${look}`,
      cell: (row: Row) => formatCount(row[name]),
      sort: { active: sort === name, select: () => adjust({ sort: name }) },
    })),
    {
      title: "Depth",
      about: "How much of the page a view saw, on average",
      look: "number roomy",
      cell: ({ depth_share }) => (depth_share === null ? "–" : formatShare(depth_share)),
    },
  ];
  const turn = (label: string, to: number, total: number): JSX.Element => (
    <button
      type="button"
      class="button compact"
      disabled={to < 0 || to >= total}
      onClick={() => setPaging({ of: JSON.stringify(listed), offset: to })}
    >
      {label}
    </button>
  );
  const tools = (
    <>
      <input
        type="search"
        aria-label="Search pages"
        placeholder="Search, or /product/*"
        defaultValue={route.search}
        onInput={(event) => adjust({ search: event.currentTarget.value })}
      />
      <DownloadMenu name="Pages" path="sites/{site}/pages" parameters={{ ...listed, limit: EXPORT_ROWS }} />
    </>
  );

  return (
    <Card title="Pages" tools={tools}>
      <Answer of={list}>
        {({ pages, total }) =>
          total === 0 ? (
            <Empty title={typed ? "No page matches" : "No views in these dates"}>
              Try other dates or fewer filters.
            </Empty>
          ) : (
            <>
              {typed.includes("*") && <a href={mapOf(typed)}>Show these {counted(total, "page")} as one map</a>}
              <Table label="Pages" columns={columns} rows={pages} keyOf={({ page }) => page} />
              {total > PAGE_SIZE && (
                <div class="row">
                  <span class="quiet small">
                    {formatCount(offset + 1)} to {formatCount(offset + pages.length)} of {formatCount(total)}
                  </span>
                  <span class="row push">
                    {turn("Previous", offset - PAGE_SIZE, total)}
                    {turn("Next", offset + PAGE_SIZE, total)}
                  </span>
                </div>
              )}
            </>
          )
        }
      </Answer>
    </Card>
  );
}
