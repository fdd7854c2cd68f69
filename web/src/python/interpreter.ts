// The page's side of the worker: one life of Python, from its start to its end.
import { unpacked } from "../bytes";
import { part } from "../parts";
import type { Call, FromWorker, Progress, Reply, ToWorker } from "./messages";

/** How long Python is given to stop by itself, before it is ended and started afresh. */
const GRACE_MILLISECONDS = 1200;

export class Interpreter {
  readonly ready = this.start();
  isEnded = false;
  private worker?: Worker;
  private listener?: (message: FromWorker) => void;

  async run(call: Call, stop: AbortSignal, onProgress: (progress: Progress) => void) {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const askToStop = () => {
      this.send({ type: "stop" });
      timer = setTimeout(() => this.end({ type: "reply" }), GRACE_MILLISECONDS);
    };
    stop.addEventListener("abort", askToStop);
    try {
      return await this.exchange({ type: "call", ...call }, onProgress);
    } finally {
      stop.removeEventListener("abort", askToStop);
      clearTimeout(timer);
    }
  }

  private async start() {
    const source = await unpacked(await part("worker")).text();
    // From a file: address, Chromium starts a module worker only from a data: address.
    const address = `data:text/javascript;charset=utf-8,${source.replace(/[%#?\s]/g, encodeURIComponent)}`;
    this.worker = new Worker(address, { type: "module" });
    this.worker.onerror = ({ message }) =>
      this.end({ type: "crash", reason: message ?? "its worker did not load" });
    this.worker.onmessage = ({ data }: MessageEvent<FromWorker>) =>
      data.type === "crash" ? this.end(data) : this.listener?.(data);
    const [wasm, python, packages] = await Promise.all([
      part("wasm"),
      part("python"),
      part("packages"),
    ]);
    await this.exchange({ type: "start", runtime: { wasm, python, packages } });
  }

  private exchange(message: ToWorker, onProgress?: (progress: Progress) => void) {
    return new Promise<Reply>((resolve, reject) => {
      this.listener = (heard) => {
        if (heard.type === "progress") onProgress?.(heard);
        else if (heard.type === "crash") reject(new Error(heard.reason));
        else resolve(heard.type === "reply" ? heard : {});
      };
      this.send(message);
    });
  }

  private send(message: ToWorker) {
    this.worker?.postMessage(message);
  }

  private end(last: FromWorker) {
    this.isEnded = true;
    this.worker?.terminate();
    this.listener?.(last);
  }
}
