// Walking the page as it is shown: through open shadow roots and their slots.

import { layoutParent } from "../shared/page.ts";
import { isOwnElement } from "./host.ts";

export function isWithin(element: Element | null, ancestor: Element): boolean {
  for (let step = element ?? undefined; step; step = layoutParent(step)) {
    if (step === ancestor) return true;
  }
  return false;
}

export function* allElements(root: ParentNode = document): Generator<Element> {
  for (const element of root.querySelectorAll("*")) {
    if (isOwnElement(element)) continue;
    yield element;
    if (element.shadowRoot) yield* allElements(element.shadowRoot);
  }
}

export function elementAt(x: number, y: number): Element | null {
  let element = document.elementFromPoint(x, y);
  while (element?.shadowRoot) {
    const inner = element.shadowRoot.elementFromPoint(x, y);
    if (!inner || inner === element) break;
    element = inner;
  }
  return element;
}

const LABEL_LENGTH = 60;

function textOf(node: Node | undefined): string {
  if (node instanceof Text) return node.data;
  if (!(node instanceof Element) || node.matches("script, style, textarea, select, [contenteditable]")) return "";
  return [...node.childNodes].map(textOf).join(" ").trim();
}

/** The words by which a person would know the element. Never a typed value. */
export function labelOf(element: Element): string {
  // The words of a whole section say nothing about a click on its padding.
  const isContainer = !element.matches("a, button, summary, label") && element.querySelectorAll("*").length > 8;
  const words =
    element.getAttribute("aria-label") ||
    (isContainer ? "" : textOf(element)) ||
    textOf((element as Partial<HTMLInputElement>).labels?.[0]) ||
    (element.matches("input[type=submit], input[type=button]") && element.getAttribute("value")) ||
    element.getAttribute("alt") ||
    element.getAttribute("title") ||
    element.getAttribute("placeholder") ||
    "";
  const line = words.trim().replace(/\s+/g, " ");
  return line.length > LABEL_LENGTH ? `${line.slice(0, LABEL_LENGTH - 1)}…` : line;
}
