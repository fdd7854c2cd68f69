import { computed } from "@preact/signals";
import { job as finding } from "../find/state";
import { Job } from "../job";
import { changed } from "../options";
import type { Changes, Data, ModelSource, Options, Scores } from "../python/calls";
import { call } from "../python/client";
import type { Upload } from "../upload";

interface Request {
  model: ModelSource | null;
  file: Upload | null;
  options: Options;
}

export const job = new Job<Request, Scores>("Scoring", async (request, control) => ({
  request,
  answer: await call("score", request, control),
}));

/** The fit that the first tab shows. */
export const currentFit = computed((): Data | null => {
  const work = finding.work.value;
  return work?.answer.fit ? { file: work.request.file, options: work.request.options } : null;
});

const present = (): Request => job.request.value ?? { model: null, file: null, options: {} };
const withModel = (model: ModelSource | null): Request => ({
  ...present(),
  model,
  options: changed(present().options, { column: null }),
});

export function chooseCurrentFit(): void {
  job.ask(withModel(currentFit.value));
}

/** Unless a saved model was chosen, the model is the first tab's fit, however that has changed. */
export function followCurrentFit(): void {
  const { model } = present();
  if (model && !model.options) return;
  const spelled = (source: ModelSource | null) =>
    JSON.stringify([source?.file.path, source?.options]);
  if (spelled(model) === spelled(currentFit.value)) return;
  const request = withModel(currentFit.value);
  job.clear();
  job.ask(request);
}

export function openModel(files: File[]): void {
  job.open(files.slice(0, 1), ([file]) => withModel({ file }));
}

export function openRows(files: File[]): void {
  job.open(files.slice(0, 1), ([file]) => ({ ...present(), file, options: {} }));
}

/** A dropped file is a model if it is JSON, or a workbook for which there is no model yet. */
export function openEither(files: File[]): void {
  const isModel = ({ name }: Upload) =>
    (present().model ? /\.json$/i : /\.(json|xls[xm])$/i).test(name);
  job.open(files.slice(0, 2), (uploads) => {
    const model = uploads.find(isModel);
    const file = uploads.find((one) => one !== model);
    return {
      ...(model ? withModel({ file: model }) : present()),
      ...(file && { file, options: {} }),
    };
  });
}

export function change(changes: Changes): void {
  job.ask({ ...present(), options: changed(present().options, changes) });
}
