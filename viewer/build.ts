// Makes one HTML file of the page, its worker, the wasm module and the notices: build.ts MODULE.wasm PAGE.html

import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

const NOTICES = {
  Underfoot: "../LICENSE-MIT",
  "three.js": "node_modules/three/LICENSE",
  Preact: "node_modules/preact/LICENSE",
  "The library": "../THIRD-PARTY-NOTICES.md",
  "The reading of levels, which the viewer shares with the command": "../tool/THIRD-PARTY-NOTICES.md",
  "LICENSE-APACHE": "../LICENSE-APACHE",
};

const read = (path: string) => readFileSync(path, "utf8");

async function bundle(entry: string): Promise<string> {
  const { outputFiles } = await build({
    entryPoints: [entry],
    bundle: true,
    minify: true,
    write: false,
    target: "es2023",
  });
  return outputFiles[0]!.text;
}

const [wasm, page] = process.argv.slice(2) as [string, string];
const embedded = {
  wasm: gzipSync(readFileSync(wasm), { level: 9 }).toString("base64"),
  worker: await bundle("src/worker/main.ts"),
  village: read("../examples/village.obj"),
  notices: Object.entries(NOTICES)
    .map(([part, path]) => `==== ${part} ====\n\n${read(path)}`)
    .join("\n"),
  version: /^version = "(.*)"/m.exec(read("../Cargo.toml"))![1],
};
const script = await bundle("src/main.tsx");
const parts: Record<string, string> = {
  hash: `sha256-${createHash("sha256").update(script).digest("base64")}`,
  style: `<style>${await bundle("src/ui/page.css")}</style>`,
  embedded: `<script type="application/json" id="embedded">${JSON.stringify(embedded).replaceAll("<", "\\u003c")}</script>`,
  script: `<script type="module">${script}</script>`,
};
writeFileSync(
  page,
  read("src/index.html").replace(/\$(\w+)/g, (_, name: string) => parts[name]!),
);
