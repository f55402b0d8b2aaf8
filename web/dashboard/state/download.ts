// Hands a file to the user.

const KEEP_MS = 60_000;

/** The file's name is made of `words`, reduced to what every file system takes. */
export function download(file: Blob, words: string[], extension: string): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(file);
  link.download = `${words
    .join("-")
    .replace(/[^\p{L}\p{N}]+/gu, "-")
    .slice(0, 120)}.${extension}`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), KEEP_MS);
}
