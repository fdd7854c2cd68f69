import { effect, untracked } from "@preact/signals";
import { Job, type Work } from "../job";
import { changed, withChoice } from "../options";
import { Problem } from "../problem";
import type { Changes, Data, Exploration } from "../python/calls";
import { type Control, call } from "../python/client";
import { Task } from "../task";

export type Request = Data & { part: number };

/** What was said of one column's values would be wrong for another's. */
const OF_THE_VALUES: Changes = {
  k: null,
  log: null,
  covariance: null,
  cutoff: null,
  names: null,
  known: null,
  below: null,
  above: null,
  bins: null,
};

async function explore(
  request: Request,
  control: Control,
  with_intervals = false,
): Promise<Work<Request, Exploration>> {
  const answer = await call("explore", { ...request, with_intervals }, control).catch((error) => {
    // The sentence will stand above another file's answer.
    const isNew = error instanceof Problem && request.file !== job.work.value?.request.file;
    throw isNew ? error.naming(request.file.name) : error;
  });
  return { request: { ...request, options: answer.options }, answer };
}

export const job = new Job<Request, Exploration>("Working", explore);

/** The intervals take longer than the fit, so they follow it, and give way to any new request. */
export const intervals = new Task();

effect(() => {
  const work = job.work.value;
  const isWanted = work?.answer.fit && !work.answer.with_intervals && !job.task.isBusy;
  untracked(() => {
    if (!isWanted) return intervals.cancel();
    intervals.run(
      "Finding the intervals",
      (control) => explore(work.request, control, true),
      (fuller) => {
        job.work.value = fuller;
      },
    );
  });
});

export function openData(files: File[]): void {
  job.open(files.slice(0, 1), ([file]) => ({ file, options: {}, part: 0 }));
}

/** What the controls show. While another file is being opened, they still belong to this one. */
export function present(): Request | undefined {
  const [latest, answered] = [job.request.value, job.work.value?.request];
  return latest?.file === answered?.file ? (latest ?? undefined) : answered;
}

export function amend(changes: Partial<Request>): void {
  const request = present();
  if (request) job.ask({ ...request, ...changes });
}

export function change(changes: Changes): void {
  amend({ options: changed(present()?.options ?? {}, changes) });
}

export function choose(choice: Changes): void {
  amend({ options: withChoice(present()?.options ?? {}, choice) });
}

export function chooseColumns(column: string[]): void {
  const { counts, by, each } = present()?.options ?? {};
  change({
    ...OF_THE_VALUES,
    column: column.length ? column : null,
    each: column.length > 1 ? each : null,
    ...(counts && column.includes(counts) && { counts: null }),
    ...(by && column.includes(by) && { by: null, shared: null }),
  });
}
