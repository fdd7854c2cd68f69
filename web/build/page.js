// Builds the page: one HTML file that holds its scripts, Python and the licences.
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { loadPyodide } from "pyodide";
import { licences } from "./licences.js";

const MOST_BYTES = 25e6;
const [output = "../output/xlgmm.html"] = process.argv.slice(2);

async function packPython() {
  const pyodide = await loadPyodide();
  pyodide.mountNodeFS("/project", resolve(".."));
  pyodide.runPython(readFileSync("build/pack.py", "utf8"));
  const facts = pyodide.runPython("import json; json.dumps(pack('/project'))");
  const read = pyodide.FS.readFile;
  return { facts, python: read("/python.zip"), packages: read("/packages.zip") };
}

/** @type {(entry: string, facts: string) => Promise<{ text: string, inputs: string[] }>} */
async function bundle(entry, facts) {
  const { outputFiles, metafile } = await build({
    entryPoints: [entry],
    bundle: true,
    minify: true,
    format: "esm",
    target: "es2022",
    write: false,
    metafile: true,
    legalComments: "none",
    external: ["node:*", "ws"],
    define: { FACTS: facts },
    loader: { ".csv": "binary", ".xlsx": "binary", ".woff2": "dataurl" },
  });
  return { text: outputFiles[0]?.text ?? "", inputs: Object.keys(metafile.inputs) };
}

/** @type {(text: string) => string} */
const digest = (text) => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;

/** @type {(entry: [string, string | Uint8Array]) => string} */
const embedded = ([name, content]) =>
  `<script type="application/gzip" id="${name}">${gzipSync(content).toString("base64")}</script>`;

const { facts, python, packages } = await packPython();
const [script, style, worker] = await Promise.all([
  bundle("src/main.tsx", facts),
  bundle("src/styles/index.css", facts),
  bundle("src/python/worker.ts", facts),
]);
// A worker from a data: address inherits this policy, and neither has any other source.
const policy = [
  "default-src 'none'",
  `script-src ${digest(script.text)} 'wasm-unsafe-eval'`,
  `style-src ${digest(style.text)}`,
  "worker-src data:",
  "img-src data: blob:",
  "font-src data:",
  "form-action 'none'",
  "base-uri 'none'",
].join("; ");
const parts = {
  worker: worker.text,
  wasm: readFileSync("node_modules/pyodide/pyodide.asm.wasm"),
  python,
  packages,
  licences: licences([script, style, worker].flatMap(({ inputs }) => inputs)),
};
/** @type {Record<string, string>} */
const slots = {
  policy,
  style: style.text,
  script: script.text,
  parts: Object.entries(parts).map(embedded).join("\n"),
};
const page = readFileSync("src/index.html", "utf8").replace(
  /{{(\w+)}}/g,
  (_, name) => slots[name] ?? "",
);
const size = Buffer.byteLength(page);
if (size > MOST_BYTES) throw new Error(`The page would take ${size} bytes, which is too many.`);
mkdirSync(dirname(output), { recursive: true });
writeFileSync(output, page);
console.log(`Wrote ${output} (${(size / 1e6).toFixed(1)} MB)`);
