// From keys back to elements. One walk over a document, open shadow roots included, answers any number of keys.
import { childKey, kindOf, MOST_SIBLINGS, ownKey } from "./key.ts";

/** The elements that have a key now. Only a `data-heatlog-name` that a page repeats gives more than one. */
export type FindElements = (key: string) => Element[];

/** A step that only a CSS selector can hold: heatlog's own keys have no spaces, and a class only on a `div`. */
const SELECTOR_STEP = /[ (]|.\[|(^|>)(?!div\.[\w-]+(:\d+)?(>|$))[^>.]*\./;

/** Imports and hand-made beacons name elements by CSS selector. One that fits several elements says too little. */
function findBySelector(page: Document, selector: string): Element[] {
  if (!SELECTOR_STEP.test(selector) && !/^#[\w-]+$/.test(selector)) return [];
  try {
    const found = page.querySelectorAll(selector);
    return found.length === 1 ? [...found] : [];
  } catch {
    return [];
  }
}

/** Indexes the document as it is now: index it again after it changes. */
export function indexElements(page: Document): FindElements {
  const byKey = new Map<string, Element[]>();
  const visitChildren = (parent: ParentNode, prefix: string, scope: string): void => {
    const seen = new Map<string, number>();
    for (let element = parent.firstElementChild; element; element = element.nextElementSibling) {
      const kind = kindOf(element);
      const position = (seen.get(kind) ?? 0) + 1;
      seen.set(kind, position);
      const key =
        ownKey(element, () => scope) ?? childKey(prefix, kind, position > MOST_SIBLINGS ? position + 1 : position);
      const sharing = byKey.get(key);
      if (sharing) sharing.push(element);
      else byKey.set(key, [element]);
      visitChildren(element, element === page.body ? "" : `${key}>`, scope);
      if (element.shadowRoot) visitChildren(element.shadowRoot, `${key}>>`, `${key}>>`);
    }
  };
  visitChildren(page, "", "");
  return (key) => byKey.get(key) ?? findBySelector(page, key);
}
