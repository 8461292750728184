// Bundles the pages into the Python package, which serves them as they are.
import { cp, readFile, rm } from "node:fs/promises";
import { build } from "esbuild";

const PAGE_FOLDER = "../../server/page";
const LICENCE_FILES = [
  "three/LICENSE",
  "@pixiv/three-vrm/LICENSE",
  "meshoptimizer/LICENSE.md",
  "preact/LICENSE",
  "@preact/signals/LICENSE",
  "@preact/signals-core/LICENSE",
];
const FONT_LICENCE_FILE = "@fontsource-variable/inter/LICENSE";

/** These licences ask for their whole text in every copy, and the packages' own comments only name them. */
async function licenceComment(file) {
  return `/*! ${file}\n\n${await readFile(`node_modules/${file}`, "utf8")}*/`;
}

await rm(PAGE_FOLDER, { recursive: true, force: true });
await cp("public", PAGE_FOLDER, { recursive: true });
await build({
  entryPoints: ["src/stage.tsx", "src/stage.css", "src/studio.ts"],
  outdir: PAGE_FOLDER,
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  legalComments: "eof",
  footer: {
    js: (await Promise.all(LICENCE_FILES.map(licenceComment))).join("\n"),
    css: await licenceComment(FONT_LICENCE_FILE),
  },
  loader: { ".woff2": "file" },
  logLevel: "warning",
});
