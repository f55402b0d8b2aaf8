// Draws the rebuilt snapshot, from its top to its bottom, as an image. The browser lays it out inside an SVG.

import { isOwnElement } from "../../render/host.ts";
import { layoutParent } from "../../shared/page.ts";

/** Lets every scrolling ancestor of the content show all of it, and returns the height of the whole page. */
export function unrollPage(scroller: Element): number {
  scroller.scrollTo({ top: 0, behavior: "instant" });
  const bottom = scroller.getBoundingClientRect().top + scroller.scrollHeight;
  for (let box: Element | undefined = scroller; box; box = layoutParent(box)) unclip(box);
  unclip(document.body);
  document.documentElement.style.setProperty("scrollbar-width", "none", "important");
  return Math.ceil(Math.max(bottom, document.documentElement.scrollHeight, innerHeight));
}

export async function drawPage(context: CanvasRenderingContext2D, height: number): Promise<void> {
  const page = new XMLSerializer().serializeToString(new Flattener().copy(document.documentElement, false));
  const { fontSize } = getComputedStyle(document.documentElement);
  // The image measures one screen, so `100vh` and media queries mean what they did. Its view box takes in the rest.
  const screen = `width="${innerWidth}" height="${innerHeight}"`;
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" ${screen} viewBox="0 0 ${innerWidth} ${height}"
    preserveAspectRatio="none" style="font-size: ${fontSize}">
    <foreignObject ${screen} style="overflow: visible">${page}</foreignObject>
    <style>*, ::before, ::after { animation-duration: 0s !important; animation-delay: 0s !important }</style></svg>`;
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(legalXml(svg))}`;
  await image.decode();
  for (const colour of ["#fff", ...[document.documentElement, document.body].map(backgroundOf)]) {
    context.fillStyle = colour;
    context.fillRect(0, 0, innerWidth, height);
  }
  context.drawImage(image, 0, 0, innerWidth, height);
}

const backgroundOf = (element: Element): string => getComputedStyle(element).backgroundColor;

const legalXml = (text: string): string =>
  text.replace(/[^\t\n\r\u0020-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu, "");

function unclip(element: Element): void {
  const { style } = element as HTMLElement;
  style.setProperty("overflow", "visible", "important");
  style.setProperty("contain", "none", "important");
}

/** XML has no shadow roots. What they hold is copied into the open, each element with its computed style. */
class Flattener {
  private readonly initial = new Map<string, string>();

  constructor() {
    const probe = document.createElement("span");
    probe.style.cssText = "all: initial !important";
    document.documentElement.append(probe);
    const style = getComputedStyle(probe);
    for (const name of style) {
      if (!name.startsWith("--")) this.initial.set(name, style.getPropertyValue(name));
    }
    probe.remove();
  }

  copy(node: Node, inShadow: boolean): Node {
    if (!(node instanceof Element)) return node.cloneNode();
    if (isOwnElement(node) || (inShadow && node.localName === "style")) return new Text();
    const copy = node.cloneNode() as Element;
    const flatten = inShadow || node.shadowRoot !== null;
    if (flatten) copy.setAttribute("style", this.computedStyle(node));
    const assigned = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
    const children = assigned.length > 0 ? assigned : (node.shadowRoot ?? node).childNodes;
    for (const child of children) copy.append(this.copy(child, flatten));
    return copy;
  }

  private computedStyle(element: Element): string {
    const style = getComputedStyle(element);
    let css = "all: initial;";
    for (const [name, initial] of this.initial) {
      const value = style.getPropertyValue(name);
      // A border's width starts at `medium`, and its colour follows the text, whatever the probe computed.
      if (value !== initial || name.startsWith("border-")) css += `${name}: ${value};`;
    }
    return css;
  }
}
