// Turns the viewer's own document into a snapshot's page. A snapshot is untrusted: whoever could run script on the
// site could have written it. The viewer's frame has no origin and may load nothing from the network, and before
// the first node is built it gives up running scripts for good.

import { HTML_NAMESPACE, mapCssUrls, type Snapshot, type SnapshotElement, type SnapshotNode } from "./format.ts";

const INERT_TAGS = new Set(["script", "meta", "link", "base"]);
const FILE_ATTRIBUTES = new Set(["src", "poster", "href"]);
const SAFE_ATTRIBUTE = /^(?!on|srcdoc$|autofocus$|xmlns)[a-z_][\w.-]*$/i;

export async function showSnapshot(snapshot: Snapshot): Promise<void> {
  // Reopening is the only way to choose between quirks and standards mode.
  document.open();
  document.write(`${snapshot.quirks ? "" : "<!doctype html>"}
    <meta http-equiv="Content-Security-Policy" content="script-src 'none'">`);
  document.close();
  const builder = new Builder(snapshot.files);
  document.documentElement.replaceWith(builder.build(snapshot.root));
  document.documentElement.append(builder.sprites);

  // Reading a size forces layout, which starts the fonts loading.
  document.documentElement.getBoundingClientRect();
  await Promise.allSettled([document.fonts.ready, ...[...document.images].map((image) => image.decode())]);
  for (const animation of document.getAnimations()) {
    // Content that fades in should be there at once. A spinner has no end to skip to.
    if (animation.effect?.getComputedTiming().endTime === Number.POSITIVE_INFINITY) animation.cancel();
    else animation.finish();
  }
}

/** An empty page, for a map with no page behind it. */
export function blankSnapshot(height: number): Snapshot {
  const lines = "1px, #0000 1px) 0 0 / 80px 80px";
  const style = `margin: 0; height: ${height}px; min-height: 100vh;
    background: linear-gradient(#e9e8ee ${lines}, linear-gradient(90deg, #e9e8ee ${lines} #fff`;
  const body: SnapshotElement = { tag: "body", attributes: { style }, children: [] };
  return { root: { tag: "html", attributes: { lang: "en" }, children: [body] }, quirks: false, files: {} };
}

class Builder {
  /** Icon files that `<use>` names. It cannot follow a `data:` URI, so their shapes join the document. */
  readonly sprites = document.createElement("div");
  private readonly spriteFiles = new Set<string>();
  private readonly files: Map<string, string>;

  constructor(files: Snapshot["files"]) {
    this.files = new Map(Object.entries(files));
    this.sprites.style.cssText = "position: absolute; width: 0; height: 0; overflow: hidden";
  }

  build(node: SnapshotNode): Node {
    if (typeof node === "string") return new Text(node);
    const element = createInert(node);
    for (const [name, value] of Object.entries(node.attributes)) {
      const plainName = name === "xlink:href" && !("href" in node.attributes) ? "href" : name;
      if (SAFE_ATTRIBUTE.test(plainName)) element.setAttribute(plainName, this.attribute(node, plainName, value));
    }
    for (const child of node.children) {
      element.append(node.tag === "style" ? this.withFiles(String(child)) : this.build(child));
    }
    if (node.shadow) {
      const shadow = element.attachShadow({ mode: "open" });
      for (const child of node.shadow) shadow.append(this.build(child));
    }
    return element;
  }

  private attribute(node: SnapshotElement, name: string, value: string): string {
    if (name === "style") return this.withFiles(value);
    const file = FILE_ATTRIBUTES.has(name) ? this.files.get(value) : undefined;
    if (!file || node.tag === "a") return value;
    if (node.tag !== "use") return file;
    this.addSprites(file);
    return new URL(value).hash;
  }

  private withFiles(css: string): string {
    return mapCssUrls(css, (address) => this.files.get(address) ?? "data:,");
  }

  private addSprites(file: string): void {
    if (this.spriteFiles.has(file)) return;
    this.spriteFiles.add(file);
    const svg = new DOMParser().parseFromString(atob(file.slice(file.indexOf(",") + 1)), "image/svg+xml");
    const copy = (element: Element): SnapshotElement => ({
      tag: element.localName,
      namespace: element.namespaceURI ?? HTML_NAMESPACE,
      attributes: Object.fromEntries([...element.attributes].map(({ name, value }) => [name, value])),
      children: [...element.children].map(copy),
    });
    this.sprites.append(this.build(copy(svg.documentElement)));
  }
}

function createInert({ tag, namespace = HTML_NAMESPACE }: SnapshotElement): Element {
  // The HTML parser accepts names, such as `o:p`, that the DOM and XML do not.
  const name = /^[a-z][\w.-]*$/i.test(tag) ? tag : "span";
  if (INERT_TAGS.has(name)) return document.createElement("template");
  // Sites hide their components with `:not(:defined)` until these load.
  if (namespace === HTML_NAMESPACE && /^[a-z][a-z\d]*-[a-z\d-]*$/.test(name) && !customElements.get(name)) {
    customElements.define(name, class extends HTMLElement {});
  }
  return document.createElementNS(namespace, name);
}
