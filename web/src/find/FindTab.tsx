import { DataTable } from "../ui/DataTable";
import { FileButton, TABLES } from "../ui/FileButton";
import { FileHeading } from "../ui/FileHeading";
import { Notices } from "../ui/Notice";
import { PasteButton } from "../ui/PasteButton";
import { Announcement, Busy, Downloaded, Failure } from "../ui/Status";
import { DropZone, Welcome } from "../ui/Welcome";
import { Answer } from "./Answer";
import { Columns } from "./Columns";
import { EXAMPLES } from "./examples";
import { FitChoices } from "./FitChoices";
import { FitDownloads } from "./FitDownloads";
import { choose, intervals, job, openData, present } from "./state";

export function FindTab() {
  const answer = job.work.value?.answer;
  const warnings = answer?.fit?.warnings.concat(answer.fit.other_warnings).length;
  const said = answer?.fit?.finding ?? (answer && `${answer.overview.size}. Choose a column.`);
  return (
    <>
      {answer ? <Workspace /> : <Start />}
      <Busy tasks={[job.task, job.downloads.task, intervals]} />
      <Announcement text={`${said ?? ""}${warnings ? ` Warnings: ${warnings}.` : ""}`} />
    </>
  );
}

function Start() {
  return (
    <Welcome
      title="Find the clusters in your data, and the cutoff"
      lead="xlgmm fits a Gaussian mixture, says what it found, and gives you an Excel workbook whose formulas do the same fit."
    >
      <Failure task={job.task} />
      <DropZone
        title="Drop a CSV or Excel file here"
        hint={`Nothing is uploaded: this page forbids itself every network request.\nIt takes up to ${FACTS.maxMegabytes} MB, ${FACTS.largestTable}.`}
      >
        <FileButton class="primary" accept={TABLES} onFiles={openData}>
          Choose a file
        </FileButton>
        <PasteButton onFiles={openData} />
      </DropZone>
      <h3 class="kicker">Or try an example</h3>
      <div class="examples">
        {EXAMPLES.map(({ title, about, file, options }) => (
          <button key={title} type="button" onClick={() => job.ask({ file, options, part: 0 })}>
            <b>{title}</b> <span class="muted">{about}</span>
          </button>
        ))}
      </div>
    </Welcome>
  );
}

function Workspace() {
  const work = job.work.value;
  if (!work) return null;
  const { overview, fit } = work.answer;
  const { options } = present() ?? work.request;
  return (
    <>
      <div class="toolbar">
        <FileHeading name={work.request.file.name} />
        <span class="muted">{overview.size}</span>
        <FileButton class="quiet" accept={TABLES} onFiles={openData}>
          Open another
        </FileButton>
        <button type="button" class="quiet" onClick={() => job.clear()}>
          Close
        </button>
        {fit && <FitDownloads request={work.request} />}
      </div>
      <div class="workspace" key={work.request.file.path}>
        <div class="stack main">
          <Failure task={job.task} />
          <Failure task={intervals} />
          <Downloaded downloads={job.downloads} />
          <Columns
            columns={overview.columns}
            chosen={options.column ?? []}
            isCompact={Boolean(fit)}
          />
          <div class="stack result" aria-busy={job.task.isBusy}>
            {fit ? (
              <Answer fit={fit} options={work.request.options} />
            ) : (
              <>
                <Notices kind="note" messages={overview.notes} choose={choose} />
                <section class="card">
                  <DataTable table={overview.first_rows} />
                </section>
              </>
            )}
          </div>
        </div>
        <FitChoices overview={overview} fit={fit} options={options} />
      </div>
    </>
  );
}
