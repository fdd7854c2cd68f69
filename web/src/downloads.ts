import { signal } from "@preact/signals";
import { fromBase64 } from "./bytes";
import type { Download, Message } from "./python/calls";
import type { Control } from "./python/client";
import { Task } from "./task";

const MILLISECONDS_TO_SAVE = 60_000;

/** Makes a job's files, and hands them to the browser. */
export class Downloads {
  readonly task = new Task();
  readonly latest = signal<{ name: string; remarks: Message[] } | null>(null);

  start(stage: string, make: (control: Control) => Promise<Download | File>): void {
    this.latest.value = null;
    this.task.run(stage, make, (made) => {
      const file = made instanceof File ? made : new File([fromBase64(made.base64)], made.name);
      save(file);
      this.latest.value = { name: file.name, remarks: made instanceof File ? [] : made.remarks };
    });
  }

  clear(): void {
    this.task.cancel();
    this.latest.value = null;
  }
}

function save(file: File) {
  // With no type, Firefox would open the file in place of saving it.
  const href = URL.createObjectURL(new Blob([file], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: file.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), MILLISECONDS_TO_SAVE);
}
