import { signal } from "@preact/signals";
import { Job } from "../job";
import { changed } from "../options";
import { Problem } from "../problem";
import type { Changes, Marking, Verdict } from "../python/calls";
import { call } from "../python/client";
import type { Upload } from "../upload";

export type Request = Marking & { files: Upload[] };

const NO_HINTS: Changes = { data: null, weights: null, means: null, sds: null, variances: null };

export const job = new Job<Request, Verdict[]>("Checking", async (request, control) => {
  const { files, ...marking } = request;
  const answer: Verdict[] = [];
  for (const [done, file] of files.entries()) {
    const progress = {
      stage: `Checking ${file.name}`,
      done,
      total: files.length > 1 ? files.length : 0,
    };
    control.report(progress);
    answer.push(await call("check", { file, ...marking }, { ...control, report: () => {} }));
  }
  const [first] = answer;
  if (first && answer.every(({ verdict }) => verdict === "unreadable"))
    throw Problem.of(first.headline);
  return { request, answer };
});

/** The workbook whose findings are shown, of a class's worth. */
export const shownFile = signal<Upload | null>(null);

export function checkUploads(files: Upload[]): Request {
  const { expect = null, options = {} } = job.request.value ?? {};
  return { files, expect, options: changed(options, NO_HINTS) };
}

export function checkFiles(files: File[]): void {
  const inOrder = files.toSorted((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
  job.open(inOrder, checkUploads);
}

/** Each student may have a folder of their own, with a file of the same name in it. */
export function checkFolder(files: File[]): void {
  const books = files.filter(({ name }) => /^(?!\.|~\$).*\.(xls[xmb]?|ods)$/i.test(name));
  const nameOf = (file: File) => file.webkitRelativePath.split("/").slice(1).join(" - ");
  checkFiles(
    (books.length ? books : files.slice(0, 1)).map((file) => new File([file], nameOf(file))),
  );
}

export function expectData(files: File[]): void {
  const books = job.request.value?.files ?? [];
  job.open(files, ([expect]) => ({ files: books, expect, options: {} }));
}

export function expectNothing(): void {
  job.ask({ files: job.request.value?.files ?? [], expect: null, options: {} });
}

export function change(changes: Changes): void {
  const request = job.request.value;
  if (request) job.ask({ ...request, options: changed(request.options, changes) });
}
