import { signal } from "@preact/signals";
import type { Download, Message } from "./python/calls";
import type { Control } from "./python/client";
import { Task } from "./task";

const MILLISECONDS_TO_SAVE = 60_000;

/** Makes a job's files, and hands them to the browser. */
export class Downloads {
  readonly task = new Task();
  readonly latest = signal<{ name: string; remarks: Message[] } | null>(null);

  start(stage: string, make: (control: Control) => Promise<Download>): void {
    this.latest.value = null;
    this.task.run(stage, make, ({ content, name, remarks }) => {
      save(content, name);
      this.latest.value = { name, remarks };
    });
  }

  clear(): void {
    this.task.cancel();
    this.latest.value = null;
  }
}

function save(content: Blob, name: string) {
  // With no type, Firefox would open the file in place of saving it.
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), MILLISECONDS_TO_SAVE);
}
