// What a browser test needs: the server, a site that carries the tracker, and a browser.
export { launchChromium, launchFirefox, newPage, USER_AGENT } from "./browser.ts";
export { BACK_ENDS, type BackEnd, type Heatlog, startHeatlog } from "./heatlog.ts";
export { type Listener, REAL_PAGES, serveSite, snippet } from "./site.ts";
export { waitFor } from "./wait.ts";
