// What passes between the page and its worker.
import type { Message } from "./calls";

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

export interface Reply {
  answer?: unknown;
  problem?: Message;
}

export type ToWorker =
  { type: "start"; runtime: Runtime } | ({ type: "call" } & Call) | { type: "stop" };

export type FromWorker =
  | { type: "ready" }
  | ({ type: "progress" } & Progress)
  /** It has neither an answer nor a problem if the call was stopped. */
  | ({ type: "reply" } & Reply)
  | { type: "crash"; reason: string };
