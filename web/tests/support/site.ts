// A web site on loopback that carries the tracker: pages that a test writes, and real ones from npm.
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join } from "node:path";
import { WEB } from "../../build/paths.ts";

/** Each real page's path on the site. */
export const REAL_PAGES = {
  admin: "/startbootstrap-sb-admin-2/index.html",
  material: "/material-design-lite/dist/started/index.html",
  rapidoc: "/rapidoc/dist/index.html",
  todomvc: "/todomvc/examples/backbone/index.html",
  docsify: "/manual/",
} as const;

const TYPES: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".css": "text/css",
  ".js": "text/javascript",
  ".json": "application/json",
  ".svg": "image/svg+xml",
  ".png": "image/png",
  ".woff2": "font/woff2",
};

export interface Listener {
  url: string;
  stop(): Promise<void>;
}

export async function listen(handler: RequestListener): Promise<Listener> {
  const server = createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  // A test that fails before it can stop this must still end.
  server.unref();
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    async stop() {
      server.close();
      server.closeAllConnections();
      await once(server, "close");
    },
  };
}

export function snippet(server: string, site: string): string {
  return `<script defer src="${server}/hl.js" data-site="${site}"></script>`;
}

export interface SiteOptions {
  /** Goes at the end of each page's head. */
  snippet: string;
  /** Content by path, read at each request, so a test can change or delete it. A path with no extension is HTML. */
  pages?: Record<string, string>;
  /** Sent with every answer, and also read at each request. */
  headers?: Record<string, string>;
}

async function readContent(path: string, pages: SiteOptions["pages"]): Promise<string | Buffer | undefined> {
  if (pages && path in pages) return pages[path];
  // The manual has history routes: one shell answers for all of them.
  const file = path.startsWith(REAL_PAGES.docsify) && !extname(path) ? "/manual/index.html" : path;
  for (const folder of ["tests/pages", "node_modules"]) {
    const content = await readFile(join(WEB, folder, file)).catch(() => undefined);
    if (content) return content;
  }
  return undefined;
}

export function serveSite(options: SiteOptions): Promise<Listener> {
  return listen(async (request, response) => {
    const path = new URL(request.url ?? "/", "http://127.0.0.1").pathname;
    const content = await readContent(path, options.pages);
    if (content === undefined) {
      response.writeHead(404).end();
      return;
    }
    const extension = extname(path) || ".html";
    response.writeHead(200, { "content-type": TYPES[extension] ?? "application/octet-stream", ...options.headers });
    response.end(extension === ".html" ? String(content).replace(/<\/head>|$/, `${options.snippet}$&`) : content);
  });
}
