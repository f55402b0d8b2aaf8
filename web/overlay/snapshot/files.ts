// Reads the style sheets, images and fonts of a snapshot, in the owner's browser and with the page's own rights.
// The server never fetches any of them.

import { absolute, mapCssUrls, withAbsoluteUrls } from "./format.ts";

/** Leaves room for the tree under the server's limit on a snapshot. */
const BYTE_BUDGET = 9_000_000;
const FILE_BUDGET = 500;
const PARALLEL_READS = 6;
const IMPORT_DEPTH = 4;
const READ_TIMEOUT_MS = 10_000;
const IMPORT = /@import\s+(?:url\(\s*["']?([^"')]+)["']?\s*\)|["']([^"']+)["'])\s*([^;]*);/g;

export class Files {
  /** Whether the page shows the file now, by address. */
  private readonly wanted = new Map<string, boolean>();
  private readonly loaded = new Set(performance.getEntriesByType("resource").map((entry) => entry.name));
  missing = 0;

  wantImage(address: string): void {
    if (address && !address.startsWith("data:")) this.wanted.set(address, true);
  }

  wantCssUrls(css: string): void {
    mapCssUrls(css, (address) => {
      const shown = this.loaded.has(address);
      // Font rules list old formats after the one that the browser picks.
      const spare = /\.(eot|ttf|otf)([?#]|$)|\.svg#/.test(address) && !shown;
      if (!spare && !this.wanted.has(address)) this.wanted.set(address, shown);
      return address;
    });
  }

  /** Replaces each `@import` with the sheet that it names. */
  async inlineImports(css: string, base: string, depth = 0): Promise<string> {
    let inlined = css;
    for (const [rule, inUrl, inQuotes, condition = ""] of css.matchAll(IMPORT)) {
      const address = absolute(inUrl ?? inQuotes ?? "", base);
      const file = depth < IMPORT_DEPTH ? await read(address) : null;
      if (!file) this.missing++;
      const text = file
        ? await this.inlineImports(withAbsoluteUrls(await file.text(), address), address, depth + 1)
        : "";
      inlined = inlined.replace(rule, () => underCondition(text, condition));
    }
    return inlined;
  }

  /** Reads what is on show first, so that a full budget costs only files that nobody sees. */
  async readAll(): Promise<Record<string, string>> {
    const queue = [...this.wanted].sort(([, first], [, second]) => Number(second) - Number(first));
    const files: Record<string, string> = {};
    let bytes = 0;
    let reads = 0;
    const work = async (): Promise<void> => {
      for (let next = queue.shift(); next; next = queue.shift()) {
        const [address, shown] = next;
        const file = reads++ < FILE_BUDGET ? ((await read(address)) ?? (await redraw(address))) : null;
        if (!file || bytes + file.size > BYTE_BUDGET) {
          if (shown) this.missing++;
          continue;
        }
        bytes += file.size;
        files[address] = await dataUri(file);
      }
    };
    await Promise.all(Array.from({ length: PARALLEL_READS }, work));
    return files;
  }
}

/**
 * A sheet's rules as they stand, with those that scripts inserted. The rules of a sheet from another origin are
 * unreadable, so it becomes an import, to be fetched.
 */
export function cssOf(sheet: CSSStyleSheet): string {
  const textOf = (rule: CSSRule): string => {
    if (!(rule instanceof CSSImportRule && rule.styleSheet)) return rule.cssText;
    return underCondition(cssOf(rule.styleSheet), [...rule.cssText.matchAll(IMPORT)][0]?.[3] ?? "");
  };
  try {
    return withAbsoluteUrls([...sheet.cssRules].map(textOf).join("\n"), sheet.href ?? document.baseURI);
  } catch {
    return `@import url("${sheet.href}");`;
  }
}

/** Wraps an imported sheet in the layer and media query that its `@import` named. */
function underCondition(css: string, condition: string): string {
  const [, layer, name = "", media] = /^(layer(?:\(([^)]*)\))?)?\s*(?:supports\(.*?\))?\s*(.*)$/s.exec(condition) ?? [];
  const inMedia = media ? `@media ${media} {${css}}` : css;
  return layer ? `@layer ${name} {${inMedia}}` : inMedia;
}

async function read(address: string): Promise<Blob | null> {
  try {
    const response = await fetch(address, { signal: AbortSignal.timeout(READ_TIMEOUT_MS) });
    return response.ok ? await response.blob() : null;
  } catch {
    return null;
  }
}

/** A page's policy may allow an image and still forbid fetching it. Its pixels are then the only way in. */
async function redraw(address: string): Promise<Blob | null> {
  const image = [...document.images].find((candidate) => candidate.currentSrc === address);
  if (!image?.naturalWidth) return null;
  const canvas = new OffscreenCanvas(image.naturalWidth, image.naturalHeight);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob({ type: "image/webp", quality: 0.85 }).catch(() => null);
}

function dataUri(file: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}
