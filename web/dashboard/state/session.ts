// Who is looking, and the API as they may use it.

import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { Api, type Schemas } from "../../api/client.ts";

export type Site = Schemas["SiteInfo"];

export interface Visit {
  api: Api;
  /** Null for someone who came by a share link. */
  session: Schemas["Session"] | null;
  sites: Site[];
  reloadSites(): Promise<void>;
}

/** Where this dashboard is served, under any prefix. */
export const BASE = new URL(".", location.href).href;

export const anonymousApi = new Api(BASE, null);

export const VisitContext = createContext<Visit>({
  api: anonymousApi,
  session: null,
  sites: [],
  async reloadSites() {},
});

export const useVisit = (): Visit => useContext(VisitContext);
