/** From the Python package, as the page is built. */
declare const FACTS: {
  version: string;
  maxMegabytes: number;
  largestTable: string;
  largestWorkbook: string;
};

declare module "*.csv" {
  const bytes: Uint8Array;
  export default bytes;
}

declare module "*.xlsx" {
  const bytes: Uint8Array;
  export default bytes;
}

declare module "pyodide/pyodide.asm.mjs" {
  const create: NonNullable<import("pyodide").PyodideConfig["createPyodideModule"]>;
  export default create;
}
