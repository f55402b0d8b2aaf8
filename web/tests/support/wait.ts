// Waiting for a condition, with a deadline that a busy machine still meets.
import { setTimeout as sleep } from "node:timers/promises";

const DEADLINE_MS = 60_000;

/** Returns the first truthy result of `probe`. */
export async function waitFor<T>(what: string, probe: () => T | Promise<T>): Promise<NonNullable<T>> {
  const deadline = Date.now() + DEADLINE_MS;
  while (Date.now() < deadline) {
    const result = await probe();
    if (result) return result;
    await sleep(25);
  }
  throw new Error(`Timed out waiting for ${what}`);
}
