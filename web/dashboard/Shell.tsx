// The signed-in dashboard: the top bar, and the screen that the address names.

import type { JSX } from "preact";
import { useEffect, useMemo, useRef } from "preact/hooks";
import { Api, type Schemas } from "../api/client.ts";
import { useLoad } from "../api/useLoad.ts";
import { useStatus } from "../api/useStatus.ts";
import { Access } from "./access/Access.tsx";
import { MapScreen } from "./map/MapScreen.tsx";
import { Overview } from "./overview/Overview.tsx";
import { AddSite } from "./settings/AddSite.tsx";
import { Settings } from "./settings/Settings.tsx";
import { type Route, useRoute } from "./state/route.ts";
import { BASE, type Site, useVisit, VisitContext } from "./state/session.ts";
import { TopBar } from "./TopBar.tsx";
import { Heading } from "./ui/Brand.tsx";
import { Answer, Empty } from "./ui/states.tsx";

/** A site's "today" moves on at its midnight. */
const SITES_REFRESH_MS = 60_000;

export function Shell({ session, onEnd }: { session: Schemas["Session"]; onEnd(): void }): JSX.Element {
  const route = useRoute();
  const api = useMemo(() => new Api(BASE, { csrf: session.csrf }, onEnd), [session]);
  const list = useLoad("sites", () => api.get("sites", {}), route.site);
  const known = useRef<Site[]>();
  known.current = list.data?.sites ?? known.current;
  const sites = known.current ?? [];
  const site = route.site ? sites.find(({ name }) => name === route.site) : sites[0];
  useEffect(() => {
    const timer = setInterval(list.reload, SITES_REFRESH_MS);
    return () => clearInterval(timer);
  }, []);

  // A new screen starts at its top, for the eye and for the keyboard.
  const main = useRef<HTMLElement>(null);
  const place = `${route.site} ${route.screen} ${route.url}`;
  const firstPlace = useRef<string | null>(place);
  useEffect(() => {
    if (place === firstPlace.current) return;
    firstPlace.current = null;
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [place]);

  return (
    <VisitContext.Provider value={{ api, session, sites, reloadSites: list.reload }}>
      <div class="shell">
        <TopBar route={route} site={site} onSignOut={onEnd} />
        <main tabIndex={-1} ref={main}>
          {known.current ? (
            <Screen route={route} site={site} />
          ) : (
            <div class="screen">
              <Answer of={list}>{() => null}</Answer>
            </div>
          )}
        </main>
      </div>
    </VisitContext.Provider>
  );
}

function Screen({ route, site }: { route: Route; site: Site | undefined }): JSX.Element {
  const { session, sites } = useVisit();
  if (session?.admin && route.screen === "access") return <Access />;
  if (session?.admin && (route.screen === "add-site" || sites.length === 0)) return <AddSite />;
  if (site) return <SiteScreen route={route} site={site} key={site.name} />;
  return (
    <div class="screen stack">
      <Heading title={route.site ?? "No sites"} />
      <Empty title="There is no such site for this account">Pick another above, or ask an admin for access.</Empty>
    </div>
  );
}

function SiteScreen({ route, site }: { route: Route; site: Site }): JSX.Element {
  const { api, session } = useVisit();
  const status = useStatus(api, site.name);
  if (session?.admin && route.screen === "settings") return <Settings site={site} status={status} />;
  if (route.url) return <MapScreen route={route} url={route.url} site={site} status={status} />;
  return <Overview route={route} site={site} status={status} />;
}
