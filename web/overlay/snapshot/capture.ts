// Copies the page into a snapshot. It runs only when the site's owner asks for one.
// Scripts, meta tags, hidden fields and link queries are left out. Typed values, and text under
// `data-heatlog-ignore`, are masked.

import { isOwnElement } from "../../render/host.ts";
import { cssOf, Files } from "./files.ts";
import {
  absolute,
  type Capture,
  HTML_NAMESPACE,
  pack,
  type SnapshotElement,
  type SnapshotNode,
  withAbsoluteUrls,
} from "./format.ts";

/** These keep their place in the tree, for `:nth-child`, and lose all else. */
const EMPTIED = new Set(["script", "noscript", "meta", "link", "base", "title", "template", "source", "track"]);
const DROPPED_ATTRIBUTE = /^(on.*|src|srcset|srcdoc|sizes|loading|value|selected|action|formaction|nonce|ping|data)$/;
const WORDED_ATTRIBUTE = /^(alt|title|aria-label|placeholder|href|data-(?!heatlog-).*)$/;
/** Longer `data-` values are application state, not hooks for styles. */
const DATA_VALUE_LIMIT = 100;
const LABELLED_INPUTS = new Set(["button", "submit", "reset"]);
const TEXT_INPUTS = new Set(["text", "search", "email", "tel", "url", "password"]);

export async function capturePage(): Promise<Capture> {
  const copier = new Copier();
  const root = copier.copyElement(document.documentElement, false);
  root.children.push(...copier.adoptedStyles(document));
  await copier.finishStyles();
  const files = await copier.files.readAll();
  const bytes = await pack({ root, quirks: document.compatMode === "BackCompat", files });
  return { bytes, width: innerWidth, height: innerHeight, missing: copier.files.missing };
}

class Copier {
  readonly files = new Files();
  private readonly styles: SnapshotElement[] = [];

  copyElement(element: Element, parentMasked: boolean): SnapshotElement {
    const sheet = (element as Partial<LinkStyle>).sheet;
    if (sheet && !sheet.disabled) return this.copyStyle(sheet);
    if (EMPTIED.has(element.localName) || element.localName === "style") {
      return { tag: "template", attributes: {}, children: [] };
    }
    const masked =
      parentMasked ||
      element.hasAttribute("data-heatlog-ignore") ||
      (element instanceof HTMLElement && element.isContentEditable);
    const copy: SnapshotElement = {
      tag: element.localName,
      attributes: plainAttributes(element, masked),
      children: this.copyChildren(element, masked),
    };
    if (element.namespaceURI && element.namespaceURI !== HTML_NAMESPACE) copy.namespace = element.namespaceURI;
    if (element.shadowRoot) {
      copy.shadow = [...this.copyChildren(element.shadowRoot, masked), ...this.adoptedStyles(element.shadowRoot)];
    }
    copyField(element, copy);
    this.copyPictures(element, copy, masked);
    return copy;
  }

  adoptedStyles(root: DocumentOrShadowRoot): SnapshotElement[] {
    return root.adoptedStyleSheets.map((sheet) => this.copyStyle(sheet));
  }

  async finishStyles(): Promise<void> {
    for (const style of this.styles) {
      const css = await this.files.inlineImports(style.children[0] as string, document.baseURI);
      this.files.wantCssUrls(css);
      style.children = [css];
    }
  }

  private copyChildren(parent: ParentNode, masked: boolean): SnapshotNode[] {
    return [...parent.childNodes].flatMap((child): SnapshotNode[] => {
      if (child instanceof Text) return [masked ? mask(child.data) : child.data];
      return child instanceof Element && !isOwnElement(child) ? [this.copyElement(child, masked)] : [];
    });
  }

  private copyStyle(sheet: CSSStyleSheet): SnapshotElement {
    const style: SnapshotElement = {
      tag: "style",
      attributes: sheet.media.mediaText ? { media: sheet.media.mediaText } : {},
      children: [cssOf(sheet)],
    };
    this.styles.push(style);
    return style;
  }

  private copyPictures(element: Element, { attributes }: SnapshotElement, masked: boolean): void {
    if (attributes.style) {
      attributes.style = withAbsoluteUrls(attributes.style, document.baseURI);
      this.files.wantCssUrls(attributes.style);
    }
    if (element instanceof HTMLImageElement && element.naturalWidth > 0 && element.width > 0) {
      // The stored file may be a high-density one, or missing. Either would move the layout.
      attributes.width = String(element.width);
      attributes.height = String(element.height);
    }
    if (masked) return;
    if (element instanceof HTMLCanvasElement) {
      attributes.style = `${attributes.style ?? ""};${this.canvasBackground(element)}`;
    }
    const picture = pictureOf(element);
    if (!picture) return;
    attributes[picture.attribute] = picture.address;
    this.files.wantImage(picture.address);
  }

  private canvasBackground(canvas: HTMLCanvasElement): string {
    try {
      return `background:url("${canvas.toDataURL("image/webp")}") center/100% 100%`;
    } catch {
      this.files.missing++;
      return "";
    }
  }
}

function pictureOf(element: Element): { attribute: string; address: string } | null {
  if (element instanceof HTMLImageElement) return { attribute: "src", address: element.currentSrc || element.src };
  if (element instanceof HTMLVideoElement) return { attribute: "poster", address: element.poster };
  if (element instanceof HTMLInputElement && element.type === "image")
    return { attribute: "src", address: element.src };
  if (!(element instanceof SVGImageElement || element instanceof SVGUseElement)) return null;
  const address = element.href.baseVal;
  return /^(#|$)/.test(address) ? null : { attribute: "href", address: absolute(address, document.baseURI) };
}

function plainAttributes(element: Element, masked: boolean): Record<string, string> {
  const attributes: Record<string, string> = {};
  for (const { name, value } of element.attributes) {
    if (DROPPED_ATTRIBUTE.test(name) || (name.startsWith("data-") && value.length > DATA_VALUE_LIMIT)) continue;
    if (masked && WORDED_ATTRIBUTE.test(name)) attributes[name] = mask(value);
    else attributes[name] = name === "href" ? value.replace(/\?.*/s, "") : value;
  }
  return attributes;
}

function copyField(element: Element, copy: SnapshotElement): void {
  if (element instanceof HTMLTextAreaElement) copy.children = [mask(element.value)];
  if (element instanceof HTMLProgressElement || element instanceof HTMLMeterElement) {
    copy.attributes.value = String(element.value);
  }
  if (!(element instanceof HTMLInputElement)) return;
  if (LABELLED_INPUTS.has(element.type) && element.value) copy.attributes.value = element.value;
  if (TEXT_INPUTS.has(element.type) && element.value) copy.attributes.value = "••••••••";
  // Menus and tabs made of CSS alone open by `:checked`.
  if (element.checked) copy.attributes.checked = "";
  else delete copy.attributes.checked;
}

const mask = (text: string): string => text.replace(/\S/gu, "•");
