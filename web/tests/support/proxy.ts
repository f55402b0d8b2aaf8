// A first-party proxy in front of the real server, as a site would run under a path of its own. It keeps a copy of
// each beacon that the server accepts.
import { text } from "node:stream/consumers";
import type { Beacon } from "../../tracker/beacon.ts";
import { type Listener, listen } from "./site.ts";

/** The address that the proxy says each visitor has. It is from a range kept for documentation. */
export const VISITOR_ADDRESS = "203.0.113.77";

export async function startProxy(server: string): Promise<Listener & { beacons: Beacon[] }> {
  const beacons: Beacon[] = [];
  const listener = await listen(async (request, response) => {
    const body = request.method === "POST" ? await text(request) : undefined;
    const headers = { "user-agent": request.headers["user-agent"] ?? "", "x-forwarded-for": VISITOR_ADDRESS };
    const target = server + request.url?.replace(/^\/stats/, "");
    const answer = await fetch(target, { method: request.method, headers, body }).catch(() => Response.error());
    if (body && answer.status === 204) beacons.push(JSON.parse(body));
    response.writeHead(answer.status || 502, {
      "access-control-allow-origin": "*",
      "content-type": answer.headers.get("content-type") ?? "text/plain",
    });
    response.end(await answer.text());
  });
  return { url: `${listener.url}/stats`, stop: listener.stop, beacons };
}
