// What passes between the page and its worker.

export interface Progress {
  stage: string;
  done: number;
  /** 0 if the amount of work is unknown. */
  total: number;
}

/** Each is gzipped, in base 64. */
export type Runtime = Record<"wasm" | "python" | "packages", string>;

export interface Call {
  name: string;
  json: string;
  files: Map<string, Uint8Array>;
}

export type ToWorker =
  { type: "start"; runtime: Runtime } | ({ type: "call" } & Call) | { type: "stop" };

export type FromWorker =
  | { type: "ready" }
  | ({ type: "progress" } & Progress)
  /** There is no `json` if the call was stopped. */
  | { type: "reply"; json: string | undefined }
  | { type: "crash"; reason: string };
