// What build.ts has put into the page beside this script.

interface Embedded {
  /** Gzipped, in base 64. */
  wasm: string;
  worker: string;
  village: string;
  notices: string;
  version: string;
}

export const embedded = JSON.parse(document.getElementById("embedded")!.textContent) as Embedded;
