// The class of place that a visit came from. The referrer itself never leaves the browser.
import type { Source } from "./beacon.ts";

export const sourceOfVisit = (): Source => {
  const host = document.referrer.split("/")[2];
  const clues = `/${host}/${location.search}`;
  if (host === location.host) return "internal";
  if (/(gcl|msclk)id=|medium=(cp[cm]|ppc|paid|display)/i.test(clues)) return "paid";
  if (/medium=e-?mail|^\/(mail|outlook)\.|\.gm\//i.test(clues)) return "email";
  if (/^\/(www\.)?(google|bing|duckduckgo|baidu|yandex|ecosia|(\w+\.)?search)\./.test(clues)) return "search";
  if (
    /medium=social|^\/(\w+\.)?(facebook|instagram|linkedin|reddit|youtube|tiktok|pinterest|[tx])\.com?\//i.test(clues)
  )
    return "social";
  return host ? "referral" : "direct";
};
