// The snippet, and whether its beacons arrive.

import type { JSX } from "preact";
import type { Live } from "../../api/useStatus.ts";
import { explainRefusal } from "../overview/Health.tsx";
import { BASE, type Site } from "../state/session.ts";
import { Card } from "../ui/Card.tsx";
import { CopyText } from "../ui/CopyText.tsx";
import { Notice } from "../ui/states.tsx";

const SHOWN_REFUSALS = 5;

export function Install({ site, status }: { site: Site; status: Live }): JSX.Element {
  const snippet = `<script defer src="${BASE}hl.js" data-site="${site.name}"></script>`;
  const last = status.now?.last_beacon_at;
  const when =
    last && new Date(last).toLocaleString("en", { dateStyle: "medium", timeStyle: "medium", timeZone: site.timezone });
  return (
    <Card title="Install the tracker" about="Paste this into the head of every page.">
      <CopyText text={snippet} name="the snippet" />
      {last ? (
        <Notice tone="good">First beacon received. The latest came on {when}.</Notice>
      ) : (
        <Notice>Waiting for a beacon. Open a page of the site, and this changes by itself.</Notice>
      )}
      {status.now?.refusals.slice(0, SHOWN_REFUSALS).map((refusal) => (
        <Notice key={refusal.reason + refusal.host} tone={refusal.reason === "bot" ? "info" : "warm"}>
          {explainRefusal(refusal)}
        </Notice>
      ))}
    </Card>
  );
}
