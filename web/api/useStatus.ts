// Watches a site's status, whose `change` tells every other answer when to refresh.

import { useEffect, useState } from "preact/hooks";
import { type Api, isRefusal, type Schemas } from "./client.ts";

export interface Live {
  now: Schemas["SiteStatus"] | undefined;
  error: Error | null;
}

const POLL_MS = 200;
/** A click on a quiet site shows at once. A busy site uses up its burst, and then refreshes at this pace. */
const BUSY_POLL_MS = 3000;
const BURST = 20;

export function useStatus(api: Api, site: string): Live {
  const [live, setLive] = useState<Live>({ now: undefined, error: null });
  useEffect(() => {
    let stopped = false;
    let timer = 0;
    let last: Live = { now: undefined, error: null };
    let allowance = BURST;

    const poll = async (): Promise<void> => {
      const next = document.hidden
        ? last
        : await api.get("sites/{site}/status", { site }).then(
            (now): Live => ({ now, error: null }),
            (error: Error): Live => ({ now: undefined, error }),
          );
      if (stopped) return;
      if (next.now?.change !== last.now?.change) allowance--;
      if (next.error || JSON.stringify(next) !== JSON.stringify(last)) setLive(next);
      last = next;
      const pause = allowance < 1 || next.error ? BUSY_POLL_MS : POLL_MS;
      allowance = Math.min(allowance + pause / BUSY_POLL_MS, BURST);
      if (!isRefusal(next.error)) timer = window.setTimeout(poll, pause);
    };
    poll();
    return () => {
      stopped = true;
      clearTimeout(timer);
    };
  }, [api, site]);
  return live;
}
