// The licence of every library in the page, as one text.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { basename, join } from "node:path";

const LICENCE_FILE = /licen[sc]e|copying/i;

/** @type {(title: string, texts: string[]) => string} */
const section = (title, texts) => {
  if (!texts.length) throw new Error(`No licence was found for ${title}.`);
  return `${title}\n${"=".repeat(title.length)}\n\n${texts.join("\n\n").trim()}\n`;
};

/** @type {(folder: string, recursive?: boolean) => string[]} */
const textsIn = (folder, recursive = false) =>
  readdirSync(folder, { recursive, encoding: "utf8" })
    .map((name) => join(folder, name))
    .filter((path) => LICENCE_FILE.test(basename(path)) && statSync(path).isFile())
    .sort()
    .map((path) => readFileSync(path, "utf8"));

/** @param {string[]} bundled the paths of the files that went into the scripts */
export function licences(bundled) {
  const folders = bundled.flatMap(
    (path) => path.match(/.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? [],
  );
  const scripts = [...new Set(folders)].sort().map((folder) => {
    const { name, version } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    // Pyodide's package holds no licence, neither its own nor those of what it is built from.
    return section(`${name} ${version}`, textsIn(name === "pyodide" ? "licences" : folder));
  });
  const wheels = readdirSync(".wheels")
    .filter((name) => name.endsWith(".dist-info"))
    .map((name) => section(name.replace(".dist-info", ""), textsIn(join(".wheels", name), true)));
  return [...wheels, ...scripts].join("\n\n");
}
