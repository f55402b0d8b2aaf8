// Our own corner of someone else's page: a shadow root in the top layer, outside `body`.
// Its styles are a constructed sheet, which a strict Content-Security-Policy allows.

const TAG = "heatlog-layer";

const HOST_CSS = `:host { all: initial !important; display: block !important; position: fixed !important;
  inset: 0 !important; overflow: clip !important; pointer-events: none !important }
  :host::backdrop { display: none !important }`;

export function mountHost(css: string): ShadowRoot {
  const host = document.createElement(TAG);
  const root = host.attachShadow({ mode: "open" });
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(HOST_CSS + css);
  root.adoptedStyleSheets = [sheet];
  host.popover = "manual";
  document.documentElement.append(host);
  host.showPopover();
  return root;
}

export const isOwnElement = (target: EventTarget | null): boolean =>
  target instanceof Element && target.localName === TAG;
