import { batch, signal } from "@preact/signals";
import { messageOf } from "./problem";
import type { Changes, Message } from "./python/calls";
import type { Control } from "./python/client";
import type { Progress } from "./python/messages";

export interface Failure {
  message: Message;
  /** Tries again with one of the message's choices. */
  choose?: (choice: Changes) => void;
  /** The question whose answer led here. */
  earlier?: Failure;
}

/** One piece of work at a time: a new one takes the place of any that is under way. */
export class Task {
  readonly progress = signal<Progress | null>(null);
  readonly failure = signal<Failure | null>(null);
  private controller?: AbortController;

  get isBusy(): boolean {
    return this.progress.value !== null;
  }

  /** `finish` is called only if the work was neither cancelled nor failed. */
  async run<Result>(
    stage: string,
    work: (control: Control) => Promise<Result>,
    finish: (result: Result) => void,
    ways?: Omit<Failure, "message">,
  ): Promise<void> {
    this.controller?.abort();
    this.controller = new AbortController();
    const { signal } = this.controller;
    const report = (progress: Progress) => {
      if (!signal.aborted) this.progress.value = progress;
    };
    const end = (last: () => void) =>
      batch(() => {
        if (signal.aborted) return;
        this.progress.value = null;
        last();
      });
    this.failure.value = null;
    report({ stage, done: 0, total: 0 });
    try {
      const result = await work({ signal, report });
      end(() => finish(result));
    } catch (error) {
      end(() => {
        this.failure.value = { message: messageOf(error), ...ways };
      });
    }
  }

  cancel(): void {
    this.controller?.abort();
    batch(() => {
      this.progress.value = null;
      this.failure.value = null;
    });
  }
}
