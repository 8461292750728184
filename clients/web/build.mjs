// Bundles the pages into the Python package, which serves them as they are.
import { cp, readFile, rm } from "node:fs/promises";
import { build } from "esbuild";

const PAGE_FOLDER = "../../server/page";
const BUNDLED_PACKAGES = ["three", "@pixiv/three-vrm"];

/** The MIT licence asks for its whole text in every copy, and the packages' own comments only name it. */
async function licenceComment(name) {
  return `/*! ${name}\n\n${await readFile(`node_modules/${name}/LICENSE`, "utf8")}*/`;
}

await rm(PAGE_FOLDER, { recursive: true, force: true });
await cp("public", PAGE_FOLDER, { recursive: true });
await build({
  entryPoints: ["src/studio.ts"],
  outdir: PAGE_FOLDER,
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  legalComments: "eof",
  footer: { js: (await Promise.all(BUNDLED_PACKAGES.map(licenceComment))).join("\n") },
  logLevel: "warning",
});
