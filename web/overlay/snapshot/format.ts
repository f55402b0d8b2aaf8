// A snapshot as it is stored: gzipped JSON holding the page's tree and each file that it shows, once.

export type SnapshotNode = string | SnapshotElement;

export interface SnapshotElement {
  tag: string;
  /** Absent for HTML. */
  namespace?: string;
  attributes: Record<string, string>;
  children: SnapshotNode[];
  shadow?: SnapshotNode[];
}

export interface Snapshot {
  root: SnapshotElement;
  quirks: boolean;
  /** `data:` URIs by the address that the tree and its CSS name. */
  files: Record<string, string>;
}

/** A snapshot ready to upload. */
export interface Capture {
  bytes: Blob;
  width: number;
  height: number;
  /** Style sheets, images and fonts on show that the browser was not allowed to read, or that did not fit. */
  missing: number;
}

const FORMAT = 1;

export const HTML_NAMESPACE = "http://www.w3.org/1999/xhtml";

/** Calls `replace` on the address of each file that CSS text names in a `url()`, and puts its result there. */
export function mapCssUrls(css: string, replace: (address: string) => string): string {
  return css.replace(/url\(\s*(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|([^)'"\s]*))\s*\)/g, (whole, double, single, bare) => {
    const address: string = double ?? single ?? bare;
    return /^(data:|#|$)/.test(address) ? whole : `url("${replace(address)}")`;
  });
}

export const absolute = (address: string, base: string): string =>
  URL.canParse(address, base) ? new URL(address, base).href : "data:,";

export const withAbsoluteUrls = (css: string, base: string): string => mapCssUrls(css, (url) => absolute(url, base));

export function pack(snapshot: Snapshot): Promise<Blob> {
  const json = new Blob([JSON.stringify({ format: FORMAT, ...snapshot })]).stream();
  return new Response(json.pipeThrough(new CompressionStream("gzip"))).blob();
}

export async function unpack(bytes: Blob): Promise<Snapshot> {
  const json = new Response(bytes.stream().pipeThrough(new DecompressionStream("gzip")));
  const { format, ...snapshot }: Snapshot & { format: number } = await json.json();
  if (format > FORMAT) throw new Error(`This snapshot has format ${format}: use a newer heatlog.`);
  return snapshot;
}
