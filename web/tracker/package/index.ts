// The typed API. It only queues commands for hl.js, so each function can be called before the script has loaded,
// and does nothing where there is no page, as in server-side rendering.

export interface Options {
  /** Where hl.js is served, such as `https://heat.example` or a proxy path such as `/stats`. */
  server: string;
  /** The site's name in heatlog. */
  site: string;
  /** Record nothing until {@link grantConsent} is called. */
  waitForConsent?: boolean;
  /** The page's Content-Security-Policy nonce, if scripts need one. */
  nonce?: string;
}

function enqueue(command: "consent" | "name" | "variant", value: boolean | string | undefined): void {
  if (typeof document === "undefined") return;
  const page = window as { heatlogQueue?: unknown[] };
  page.heatlogQueue ??= [];
  page.heatlogQueue.push([command, value]);
}

/** Adds the tracker to the page. If it is there already, views are still counted once. */
export function load({ server, site, waitForConsent, nonce }: Options): void {
  if (typeof document === "undefined") return;
  const script = document.createElement("script");
  script.src = `${server.replace(/\/$/, "")}/hl.js`;
  script.dataset.site = site;
  if (waitForConsent) script.dataset.consent = "wait";
  if (nonce) script.nonce = nonce;
  document.head.append(script);
}

/** Names the page where one URL shows several, such as a wizard's steps. The name lasts until the URL changes. */
export function setPageName(name?: string): void {
  enqueue("name", name);
}

/** Labels this view, and later ones in this document, with an A/B variant or a release. */
export function setVariant(variant?: string): void {
  enqueue("variant", variant);
}

/** Starts recording, after `waitForConsent` or {@link optOut}. It does not override Global Privacy Control. */
export function grantConsent(): void {
  enqueue("consent", true);
}

/** Stops recording and discards what is unsent. Nothing is stored, so call it on each page load. */
export function optOut(): void {
  enqueue("consent", false);
}
