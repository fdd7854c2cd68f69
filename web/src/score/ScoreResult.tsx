import { call } from "../python/client";
import { DataTable } from "../ui/DataTable";
import { DownloadButton } from "../ui/DownloadButton";
import { Notices } from "../ui/Notice";
import { Readout } from "../ui/Readout";
import { change, job } from "./state";

const FORMATS = { Excel: ".xlsx", CSV: ".csv" };

export function ScoreResult() {
  const { request, answer } = job.work.value ?? {};
  if (!(request?.model && request.file && answer?.result)) return null;
  const { model, file } = request;
  const options = { ...request.options, column: answer.chosen };
  const download = (suffix: string) =>
    job.downloads.start("Writing the scores", (control) =>
      call("score_file", { model, file, options, suffix }, control),
    );
  return (
    <section class="card stack result" aria-busy={job.task.isBusy}>
      {answer.result.tallies.map(({ title, readings }, at) => (
        <div key={title} class="stack">
          <div class="row spread">
            <h3 class="finding">{title}</h3>
            <div class="row">
              {Object.entries(at ? {} : FORMATS).map(([label, suffix]) => (
                <DownloadButton
                  key={label}
                  label={label}
                  hint="Every row, with its scores"
                  primary={suffix === FORMATS.Excel}
                  disabled={job.task.isBusy}
                  onClick={() => download(suffix)}
                />
              ))}
            </div>
          </div>
          <Readout readings={readings} />
        </div>
      ))}
      <Notices kind="note" messages={answer.result.notes} choose={change} />
      <DataTable table={answer.result.rows} />
    </section>
  );
}
