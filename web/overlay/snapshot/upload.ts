// Stores a capture, and says in words how complete it is.

import type { Api } from "../../api/client.ts";
import type { Question } from "../../api/maps.ts";
import { counted } from "../../render/format.ts";
import type { Capture } from "./format.ts";

export async function uploadSnapshot(
  api: Api,
  page: Question & { address: string },
  capture: Capture,
): Promise<string> {
  const { site, variant, address } = page;
  const { width, height, bytes, missing } = capture;
  // A wildcard is no page. The snapshot is then of the address on show.
  const url = page.url.includes("*") ? address : page.url;
  await api.send("post", "sites/{site}/snapshots", { site, url, variant, width, height }, bytes);
  if (missing === 0) return "Snapshot saved.";
  return `Snapshot saved, without ${counted(missing, "file")} that the browser may not read or that did not fit.`;
}
