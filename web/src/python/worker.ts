// Python, on a thread of its own. It answers one call at a time.
import { loadPyodide, type PyodideAPI, version } from "pyodide";
import createPyodideModule from "pyodide/pyodide.asm.mjs";
import { info } from "pyodide/pyodide-lock.json";
import { unpacked } from "../bytes";
import type { Call, FromWorker, Runtime, ToWorker } from "./messages";

const send = (message: FromWorker) => postMessage(message);
let pyodide: PyodideAPI;
let isStopped = false;

async function start(runtime: Runtime) {
  const home = `pyodide://${version}/`;
  const files = new Map([
    [`${home}pyodide.asm.wasm`, unpacked(runtime.wasm, "application/wasm")],
    [`${home}python_stdlib.zip`, unpacked(runtime.python)],
  ]);
  // Pyodide has no other way to be given these two.
  globalThis.fetch = async (address) => files.get(String(address)) ?? Response.error();
  const packages = unpacked(runtime.packages).arrayBuffer();
  pyodide = await loadPyodide({
    indexURL: home,
    packageBaseUrl: home,
    lockFileContents: JSON.stringify({ info, packages: {} }),
    createPyodideModule,
  });
  pyodide.unpackArchive(await packages, "zip", { extractDir: "/packages" });
  pyodide.runPython("import sys; sys.path.insert(0, '/packages'); import bridge; bridge.warm_up()");
  send({ type: "ready" });
}

/** Messages arrive only while Python waits. */
async function shouldStop(): Promise<boolean> {
  await new Promise((resume) => setTimeout(resume));
  return isStopped;
}

async function respond({ name, json, files }: Call) {
  const { FS, PATH } = pyodide;
  isStopped = false;
  for (const [path, bytes] of files) {
    FS.mkdirTree(PATH.dirname(path));
    FS.writeFile(path, bytes);
  }
  const report = (stage: string, done: number, total: number) =>
    send({ type: "progress", stage, done, total });
  const reply = pyodide.runPython("from bridge import reply; reply");
  const answered =
    "Suspending" in WebAssembly
      ? await reply.callPromising(name, json, report, shouldStop)
      : reply(name, json, report, shouldStop);
  reply.destroy();
  for (const path of files.keys()) FS.unlink(path);
  const { answer, problem } = JSON.parse(answered ?? "{}");
  if (answer?.path) {
    answer.content = new Blob([FS.readFile(answer.path) as Uint8Array<ArrayBuffer>]);
    FS.unlink(answer.path);
  }
  send({ type: "reply", answer, problem });
}

self.onmessage = async ({ data }: MessageEvent<ToWorker>) => {
  try {
    if (data.type === "start") await start(data.runtime);
    else if (data.type === "call") await respond(data);
    else isStopped = true;
  } catch (error) {
    console.error(error);
    send({ type: "crash", reason: String(error).trim().split("\n").at(-1) ?? "" });
  }
};
