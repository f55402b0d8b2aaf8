// What the analyst should know about the pipeline before trusting a number: lag, refusals, a rebuild.

import type { JSX } from "preact";
import type { Schemas } from "../../api/client.ts";
import type { Live } from "../../api/useStatus.ts";
import { counted, formatShare } from "../../render/format.ts";
import { Notice } from "../ui/states.tsx";

type Refusal = Schemas["RefusalCount"];

const BEHIND_SECONDS = 30;

const REASONS: Record<string, string> = {
  wrong_host: "the host is not one of this site's. Add it under Other hosts in the site's settings",
  unknown_site: "the snippet's data-site names no site. Copy the snippet again",
  bot: "they came from a bot or a headless browser",
  malformed: "they were not valid JSON beacons",
  invalid: "a field was missing or out of range",
  too_large: "they were too large",
  too_slow: "they took too long to arrive",
  rate_limited: "one sender sent too many",
  overloaded: "the server was overloaded. The tracker retries",
  unavailable: "the journal was out of reach. The tracker retries",
};

export function explainRefusal({ reason, host, count }: Refusal): string {
  return `Refused ${counted(count, "beacon")}${host && ` from ${host}`}: ${REASONS[reason] ?? reason}.`;
}

/** The refusals that mean a wrong snippet or a missing host, and so lose real visitors. */
export const setUpFaults = ({ now }: Live): Refusal[] =>
  now?.refusals.filter(({ reason }) => reason === "wrong_host" || reason === "unknown_site") ?? [];

export function explainLag({ now }: Live): string | null {
  if (!now) return null;
  const [problem] = now.problems;
  if (problem) return `Processing has stopped for part of the traffic: ${problem.cause.replace(/\.$/, "")}.`;
  if (!now.partial && now.lag.seconds < BEHIND_SECONDS) return null;
  return `Processing is behind: ${counted(now.lag.records, "beacon")} waiting.`;
}

export function Rebuild({ status }: { status: Live }): JSX.Element | null {
  const rebuild = status.now?.rebuild;
  if (!rebuild) return null;
  const share = rebuild.total > 0 ? rebuild.done / rebuild.total : 0;
  return (
    <Notice>
      <div class="row">
        Rebuilding history. Maps follow the old rules until it ends.
        <progress class="push" value={share} aria-label="Rebuild" />
        <span aria-hidden="true">{formatShare(share)}</span>
      </div>
    </Notice>
  );
}

export function Health({ status }: { status: Live }): JSX.Element {
  const lag = explainLag(status);
  return (
    <>
      {status.error && <Notice tone="warm">Live updates have paused. {status.error.message}</Notice>}
      {lag && <Notice tone="warm">{lag} The latest visits may be missing here.</Notice>}
      {status.now?.stale && !status.now.rebuild && (
        <Notice tone="warm">
          The rules have changed, and these figures follow the old ones. Run <code>heatlog replay</code>.
        </Notice>
      )}
      <Rebuild status={status} />
    </>
  );
}

/** `serve --demo` fills the site "demo" with made-up visits. */
export function Generated({ site }: { site: string }): JSX.Element | null {
  return site === "demo" ? <span class="badge warm">Generated history</span> : null;
}
