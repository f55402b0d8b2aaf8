// The machine's own browsers, set up to pass for a person's browser and to reach nothing but loopback.
import { execFileSync } from "node:child_process";
import { type Browser, type BrowserContextOptions, chromium, firefox, type Page } from "playwright-core";

/** The server ignores headless browsers as bots. */
export const USER_AGENT =
  "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36";

export const LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost";

function findProgram(...names: string[]): string {
  const script = 'for name; do command -v "$name" && break; done; true';
  const path = execFileSync("sh", ["-c", script, "sh", ...names], { encoding: "utf8" }).trim();
  if (!path) throw new Error(`The browser tests need one of these on PATH: ${names.join(", ")}`);
  return path;
}

export const findChromium = (): string => findProgram("chromium", "chromium-browser", "google-chrome");

export function launchChromium(): Promise<Browser> {
  return chromium.launch({
    executablePath: findChromium(),
    args: [
      // A per-page user agent does not reach a beacon sent at pagehide.
      `--user-agent=${USER_AGENT}`,
      LOOPBACK_ONLY,
      "--disable-smooth-scrolling",
    ],
    ignoreDefaultArgs: ["--disable-back-forward-cache"],
  });
}

/** Stock Firefox, driven through WebDriver BiDi. From 1.65, playwright-core sends a command that Firefox ESR lacks. */
export function launchFirefox(): Promise<Browser> {
  return firefox.launch({
    channel: "moz-firefox",
    executablePath: findProgram("firefox-esr", "firefox"),
    firefoxUserPrefs: { "network.dns.disabled": true, "general.smoothScroll": false },
  });
}

/** A page in a context of its own, 1440 by 900 unless told. Close it with `page.context().close()`. */
export async function newPage(browser: Browser, options: BrowserContextOptions = {}): Promise<Page> {
  const context = await browser.newContext({ viewport: { width: 1440, height: 900 }, ...options });
  context.setDefaultTimeout(60_000);
  // tsx wraps named functions in this helper, including those that a test sends into the page.
  await context.addInitScript("globalThis.__name = (value) => value");
  return context.newPage();
}
