// What a share link shows: one page's maps, with no account and no filters.

import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { Api, isRefusal, type Schemas } from "../../api/client.ts";
import { formatPeriod } from "../../api/period.ts";
import { useLoad } from "../../api/useLoad.ts";
import { Gate } from "../access/Gate.tsx";
import { Generated } from "../overview/Health.tsx";
import { useRoute } from "../state/route.ts";
import { BASE, VisitContext } from "../state/session.ts";
import { Brand, Heading } from "../ui/Brand.tsx";
import { Answer } from "../ui/states.tsx";
import { KindChoice } from "./KindChoice.tsx";
import { MapBody } from "./MapBody.tsx";
import { busiestBand } from "./MapScreen.tsx";
import { kindOf, type Plan } from "./plan.ts";

interface Shared {
  share: Schemas["ShareInfo"];
  summary: Schemas["Summary"];
}

export function SharedMap({ token }: { token: string }): JSX.Element {
  const [revoked, setRevoked] = useState(false);
  const api = useMemo(() => new Api(BASE, { bearer: token }, () => setRevoked(true)), [token]);
  const shared = useLoad(token, async (): Promise<Shared> => {
    const share = await api.get("share", {});
    return { share, summary: await api.get("sites/{site}/summary", { site: share.site }) };
  });
  if (revoked || isRefusal(shared.error)) {
    return (
      <Gate title="This link no longer works">
        <p class="quiet">It was revoked, or part of it is missing. Ask its sender for a new one.</p>
      </Gate>
    );
  }
  if (!shared.data) {
    return (
      <Gate title="Opening the map">
        <Answer of={shared}>{() => null}</Answer>
      </Gate>
    );
  }
  return (
    <VisitContext.Provider value={{ api, session: null, sites: [], async reloadSites() {} }}>
      <SharedScreen {...shared.data} />
    </VisitContext.Provider>
  );
}

function SharedScreen({ share, summary }: Shared): JSX.Element {
  const route = useRoute();
  const { site, url, from, to, variant, source } = share;
  const band = share.band ?? busiestBand(summary);
  const question = { site, url, from, to, band, variant: variant ?? undefined, source: source ?? undefined };
  const plan: Plan = { kind: kindOf(route, share.kind), difference: false, sides: [{ name: "", question }] };
  const today = new Date().toISOString().slice(0, 10);
  return (
    <div class="shell">
      <header class="top">
        <Brand />
        <span class="badge">Shared map</span>
      </header>
      <main class="map">
        <div class="row">
          <Heading title={share.label || url} />
          <Generated site={site} />
        </div>
        <div class="row">
          <KindChoice kind={plan.kind} />
          <span class="quiet push">
            {[site, url, band, formatPeriod(share), variant, source].filter(Boolean).join(" · ")}
          </span>
        </div>
        <MapBody route={route} plan={plan} summary={summary} today={today} status={{ now: undefined, error: null }} />
      </main>
    </div>
  );
}
