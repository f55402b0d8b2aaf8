// Element keys: the name under which an element's clicks are counted. A key holds no page text, and nothing that
// state, reflow or a deploy's generated names change.
//
//   [Add to cart]            an element with data-heatlog-name
//   #plans>div.card:2>a      from a hand-written id, the second div.card, then its first link
//   main>my-menu>>button     from the body; `>>` enters an open shadow root
//   ~1x9kq3>span             a hash stands for the start of a very long path

/** Keeps a key under the server's limit of 256 bytes, even when it starts with a name in a three-byte script. */
const LONGEST_PATH = 120;

/** Counting further would hold up a click. Later siblings share the next position, which finds no element. */
export const MOST_SIBLINGS = 2000;

/**
 * Signs of a generated name: a digit or symbol, a CSS module's or a known library's mark, or letters that no one could
 * pronounce. Refusing a hand-written name costs little, since the key then goes by position.
 */
const GENERATED = /[^a-zA-Z_-]|.__|_._|^(css|sc|svelte|astro|[vx])-|[A-Z].?[A-Z]|[^aeiouyA-Z_-]{4}|.{41}|^.?.?$/;
const STATE =
  /^(is|has|no|ng)\b|(ed|ing|ble)$|activ|open|show|hid|focus|hover|curr|stick|stuck|fade|enter|light|dark|valid|err/i;

/** The key of an element that names itself, whatever is around it. `scope` is the key of its shadow host, if any. */
export const ownKey = (element: Element, scope: () => string): string | undefined => {
  const name = element.getAttribute("data-heatlog-name");
  if (name) return `[${name.slice(0, 40)}]`;
  const id = element.getAttribute("id") ?? "";
  // Site generators make a heading's id from its text.
  if (GENERATED.test(id) || /^h\d/.test(element.localName)) return undefined;
  return (element.getRootNode() as Document).getElementById(id) === element ? `${scope()}#${id}` : undefined;
};

/**
 * What an element is counted among: its tag. Classes are where state and generated names live, so only a `div`, whose
 * tag says nothing, adds one. That keeps an inserted banner from renumbering the page's other blocks.
 */
export const kindOf = (element: Element): string => {
  if (element.localName !== "div") return element.localName;
  const firstClass = element.className.split(" ")[0] as string;
  return GENERATED.test(firstClass) || STATE.test(firstClass) ? "div" : `div.${firstClass}`;
};

/** The key of the `position`th (from 1) child of its kind, under a parent whose key and separator are `prefix`. */
export const childKey = (prefix: string, kind: string, position: number): string => {
  if (prefix.length > LONGEST_PATH) {
    let hash = 0;
    for (const character of prefix) hash = (hash * 131 + character.charCodeAt(0)) >>> 0;
    return childKey(`~${hash.toString(36)}>`, kind, position);
  }
  return prefix + kind.slice(0, 44) + (position > 1 ? `:${position}` : "");
};

/** What the keys of a node's children start with. */
const prefixOf = (node: Node): string => {
  if (node === document || node === document.body) return "";
  return node.nodeType === 1 ? `${keyOf(node as Element)}>` : `${keyOf((node as ShadowRoot).host)}>>`;
};

/** The key of an element that is in this window's document. */
export const keyOf = (element: Element): string => {
  const own = ownKey(element, () => prefixOf(element.getRootNode()));
  if (own) return own;
  const kind = kindOf(element);
  const { localName, className } = element;
  let position = 1;
  let sibling = element.previousElementSibling;
  for (; sibling && position <= MOST_SIBLINGS; sibling = sibling.previousElementSibling) {
    // The middle test only saves time, in a list of thousands of like rows.
    if (sibling.localName === localName && (sibling.className === className || kindOf(sibling) === kind)) position++;
  }
  return childKey(prefixOf(element.parentNode as Node), kind, position);
};
