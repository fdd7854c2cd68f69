import { pngOf, svgOf } from "../drawing";
import type { Data, Download, FitFile } from "../python/calls";
import { type Control, call } from "../python/client";
import { DownloadButton } from "../ui/DownloadButton";
import { job } from "./state";

type Maker = (data: Data, control: Control) => Promise<Download>;

const written =
  (kind: FitFile): Maker =>
  (data, control) =>
    call("fit_file", { ...data, kind }, control);

const report: Maker = async (data, control) => {
  const figures = await call("fit_figures", { ...data, kind: "report" }, control);
  const drawings = await Promise.all(figures.map(svgOf));
  return call("fit_file", { ...data, kind: "report", drawings }, control);
};

const figure: Maker = async (data, control) => {
  const figures = await call("fit_figures", { ...data, kind: "figure" }, control);
  const name = `${data.file.name.replace(/\.[^.]*$/, "")}-figure.png`;
  return { name, content: new Blob(await Promise.all(figures.map(pngOf))), remarks: [] };
};

const FILES: [label: string, hint: string, make: Maker][] = [
  ["Workbook", "An Excel workbook whose live formulas do this fit", written("workbook")],
  ["Report", "One page with the finding, figures, tables and methods", report],
  ["Figure", "The chart as a PNG picture", figure],
  ["Calls", "Your rows, each with its class and probabilities", written("calls")],
  [
    "Model",
    "A small file for scoring new data later; it holds none of your rows",
    written("model"),
  ],
];

export function FitDownloads({ request: { file, options } }: { request: Data }) {
  return (
    <div class="row downloads">
      {FILES.map(([label, hint, make], at) => (
        <DownloadButton
          key={label}
          label={label}
          hint={hint}
          primary={at === 0}
          disabled={job.task.isBusy}
          onClick={() =>
            job.downloads.start(`Making the ${label.toLowerCase()}`, (control) =>
              make({ file, options }, control),
            )
          }
        />
      ))}
    </div>
  );
}
