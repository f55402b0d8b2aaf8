// A site's share links, and revoking them.

import type { JSX } from "preact";
import type { Schemas } from "../../api/client.ts";
import { formatPeriod } from "../../api/period.ts";
import { useLoad } from "../../api/useLoad.ts";
import { useVisit } from "../state/session.ts";
import { Card } from "../ui/Card.tsx";
import { Confirm } from "../ui/forms.tsx";
import { Answer, Empty } from "../ui/states.tsx";
import { type Column, Table } from "../ui/Table.tsx";

export function Shares({ site }: { site: string }): JSX.Element {
  const { api } = useVisit();
  const list = useLoad(site, () => api.get("sites/{site}/shares", { site }));
  const columns: Column<Schemas["ShareInfo"]>[] = [
    {
      title: "Link",
      cell: (share) => (
        <>
          <span class="name clipped">{share.label || share.url}</span>
          <span class="quiet small">
            {[share.url, formatPeriod(share), share.band, share.variant, share.source].filter(Boolean).join(" · ")}
          </span>
        </>
      ),
    },
    {
      title: "Actions",
      look: "number",
      cell: ({ id, label, url }) => (
        <Confirm
          verb="Revoke"
          name={label || url}
          consequence="The link stops working at once, for everyone who has it."
          onConfirm={() => api.send("delete", "sites/{site}/shares/{id}", { site, id }).then(list.reload)}
        />
      ),
    },
  ];
  return (
    <Card title="Share links">
      <Answer of={list}>
        {({ shares }) =>
          shares.length === 0 ? (
            <Empty title="Nothing is shared">Open a map and choose Share.</Empty>
          ) : (
            <Table label="Share links" columns={columns} rows={shares} keyOf={({ id }) => id} />
          )
        }
      </Answer>
    </Card>
  );
}
