// Everything that an admin sets for one site.

import type { JSX } from "preact";
import type { Live } from "../../api/useStatus.ts";
import { Rebuild } from "../overview/Health.tsx";
import { go } from "../state/route.ts";
import { type Site, useVisit } from "../state/session.ts";
import { Heading } from "../ui/Brand.tsx";
import { Card } from "../ui/Card.tsx";
import { Confirm } from "../ui/forms.tsx";
import { Install } from "./Install.tsx";
import { Rules } from "./Rules.tsx";
import { Shares } from "./Shares.tsx";
import { Snapshots } from "./Snapshots.tsx";

export function Settings({ site, status }: { site: Site; status: Live }): JSX.Element {
  const { api, reloadSites } = useVisit();
  const remove = async (): Promise<void> => {
    await api.send("delete", "sites/{site}", { site: site.name });
    await reloadSites();
    go({});
  };
  const consequence = "Its maps, snapshots and share links are deleted. No replay brings them back.";
  return (
    <div class="screen narrow stack">
      <Heading title={`Settings of ${site.name}`} />
      <Install site={site} status={status} />
      <Rules site={site.name} progress={<Rebuild status={status} />} />
      <Snapshots site={site.name} />
      <Shares site={site.name} />
      <Card title="Remove this site" about={consequence}>
        <div>
          <Confirm verb="Remove" name={site.name} consequence={consequence} onConfirm={remove} />
        </div>
      </Card>
    </div>
  );
}
