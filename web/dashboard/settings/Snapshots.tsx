// A site's snapshots: opening one under its heat, and deleting it.

import type { JSX } from "preact";
import type { Schemas } from "../../api/client.ts";
import { formatDay } from "../../api/period.ts";
import { useLoad } from "../../api/useLoad.ts";
import { formatCount } from "../../render/format.ts";
import { linkTo } from "../state/route.ts";
import { useVisit } from "../state/session.ts";
import { Card } from "../ui/Card.tsx";
import { Confirm } from "../ui/forms.tsx";
import { Answer, Empty } from "../ui/states.tsx";
import { type Column, Table } from "../ui/Table.tsx";

export function Snapshots({ site }: { site: string }): JSX.Element {
  const { api } = useVisit();
  const list = useLoad(site, () => api.get("sites/{site}/snapshots", { site }));
  const columns: Column<Schemas["SnapshotInfo"]>[] = [
    {
      title: "Page",
      cell: ({ id, page, band, variant, day }) => (
        <>
          <a class="name clipped" href={linkTo({ site, url: page, band, backdrop: id })}>
            {page}
          </a>
          <span class="quiet small">{[formatDay(day), band, variant].filter(Boolean).join(" · ")}</span>
        </>
      ),
    },
    { title: "Size", look: "number roomy", cell: ({ bytes }) => `${formatCount(Math.ceil(bytes / 1000))} kB` },
    {
      title: "Actions",
      look: "number",
      cell: ({ id, page }) => (
        <Confirm
          verb="Delete"
          name={`the snapshot of ${page}`}
          consequence="The clicks stay. The page as it looked on that day cannot be brought back."
          onConfirm={() => api.send("delete", "sites/{site}/snapshots/{id}", { site, id }).then(list.reload)}
        />
      ),
    },
  ];
  return (
    <Card title="Snapshots">
      <Answer of={list}>
        {({ snapshots }) =>
          snapshots.length === 0 ? (
            <Empty title="No snapshots yet">
              A snapshot keeps a page as it looks today, so that its heat still fits after a redesign. Take one from a
              map or from the overlay.
            </Empty>
          ) : (
            <Table label="Snapshots" columns={columns} rows={snapshots} keyOf={({ id }) => id} />
          )
        }
      </Answer>
    </Card>
  );
}
