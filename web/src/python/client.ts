// Calls to Python, taken in turn.
import { signal } from "@preact/signals";
import { Problem } from "../problem";
import { Upload } from "../upload";
import type { Calls } from "./calls";
import { Interpreter } from "./interpreter";
import type { Progress } from "./messages";

/** How a piece of work is stopped, and how it says what it is doing. */
export interface Control {
  signal: AbortSignal;
  report: (progress: Progress) => void;
}

export const pythonState = signal<"starting" | "ready" | "failed">("starting");

let interpreter = started();
let turn: Promise<unknown> = Promise.resolve();

function started(): Interpreter {
  const fresh = new Interpreter();
  pythonState.value = "starting";
  fresh.ready.then(
    () => {
      pythonState.value = "ready";
    },
    () => {
      pythonState.value = "failed";
    },
  );
  return fresh;
}

function replaceIfEnded() {
  if (interpreter.isEnded) interpreter = started();
}

/** Any upload among the arguments reaches Python as the path of a file. */
export function call<Name extends keyof Calls>(
  name: Name,
  parameters: Parameters<Calls[Name]>[0],
  control: Control,
): Promise<ReturnType<Calls[Name]>> {
  const files = new Map<string, Uint8Array>();
  const json = JSON.stringify(parameters, (_, value) => {
    if (!(value instanceof Upload)) return value;
    files.set(value.path, value.bytes);
    return value.path;
  });
  const answered = turn.then(async () => {
    replaceIfEnded();
    await interpreter.ready.catch((error: Error) => {
      throw Problem.of(`xlgmm could not start in this browser (${error.message}).`);
    });
    control.signal.throwIfAborted();
    const { answer, problem } = await interpreter
      .run({ name, json, files }, control.signal, control.report)
      .catch((error: Error) => {
        throw Problem.of(`The browser could not finish this (${error.message}). Try less data.`);
      })
      .finally(replaceIfEnded);
    control.signal.throwIfAborted();
    if (problem) throw new Problem(problem);
    return answer as ReturnType<Calls[Name]>;
  });
  turn = answered.catch(() => {});
  return answered;
}
