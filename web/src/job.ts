import { computed, signal } from "@preact/signals";
import { Downloads } from "./downloads";
import { withChoice } from "./options";
import type { Changes, Options } from "./python/calls";
import type { Control } from "./python/client";
import { type Failure, Task } from "./task";
import { Upload } from "./upload";

export interface Work<Request, Answer> {
  request: Request;
  answer: Answer;
}

/**
 * A request and its answer, which only ever change together. A request that fails or is cancelled
 * therefore leaves the work as it was, and no download can be of anything but what is shown.
 */
export class Job<Request extends { options: Options }, Answer> {
  readonly task = new Task();
  readonly downloads = new Downloads();
  readonly work = signal<Work<Request, Answer> | null>(null);
  private readonly latest = signal<Request | null>(null);
  /** What the controls show: the request under way, or else the one that was answered. */
  readonly request = computed(() =>
    this.task.isBusy ? this.latest.value : (this.work.value?.request ?? null),
  );

  constructor(
    private readonly stage: string,
    private readonly answer: (request: Request, control: Control) => Promise<Work<Request, Answer>>,
  ) {}

  ask(request: Request, earlier?: Failure): void {
    const choose = (choice: Changes) =>
      this.ask(
        { ...request, options: withChoice(request.options, choice) },
        this.task.failure.value ?? undefined,
      );
    this.downloads.clear();
    this.latest.value = request;
    this.task.run(
      this.stage,
      (control) => this.answer(request, control),
      (work) => {
        this.work.value = work;
      },
      { choose, earlier },
    );
  }

  /** Reads files, and then asks what is to be asked of them. */
  open(files: File[], requestFor: (uploads: [Upload, ...Upload[]]) => Request): void {
    this.latest.value = this.request.value;
    this.task.run(
      "Opening",
      () => Promise.all(files.map(Upload.of)),
      ([first, ...others]) => first && this.ask(requestFor([first, ...others])),
    );
  }

  clear(): void {
    this.task.cancel();
    this.downloads.clear();
    this.work.value = null;
  }
}
