// Delivery. A beacon is sent again, unchanged but for its age, until the server takes or refuses it.
import type { Beacon } from "./beacon.ts";
import { beside, guarded, now } from "./host.ts";

/** The server knows a repeat for ten minutes, so an older beacon could be counted twice. */
const GIVE_UP_MS = 300_000;

/** The next attempt of each beacon that is waiting to be sent again. */
export const waiting = new Set<() => void>();

export const deliver = (beacon: Beacon, viewBegan: number, mayRetry: () => unknown): void => {
  const sealed = now();
  let pause = 1;
  const retry: () => void = guarded(
    () => waiting.delete(retry) && mayRetry() && now() - sealed < GIVE_UP_MS && attempt(),
  );
  const retryLater = (seconds?: string | null): void => {
    waiting.add(retry);
    setTimeout(retry, Math.max(pause, Number(seconds) || 0) * 1000 * (1 + Math.random()));
    pause *= 2;
  };
  const attempt = (): unknown =>
    fetch(beside("b"), {
      method: "POST",
      body: JSON.stringify({ ...beacon, age: Math.max(0, now() - viewBegan) }),
      keepalive: true,
      credentials: "omit",
      referrerPolicy: "origin",
    }).then(
      (response) => {
        // A request counts against the page's 64 KiB for keepalive until its answer has been read.
        response.text().catch(() => {});
        if (response.status > 499 || response.status === 429 || response.status === 408) {
          retryLater(response.headers.get("retry-after"));
        }
      },
      () => retryLater(),
    );
  attempt();
};
