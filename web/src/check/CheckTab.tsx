import homework from "../../../examples/homework.xlsx";
import type { CheckFile } from "../python/calls";
import { call } from "../python/client";
import { DownloadButton } from "../ui/DownloadButton";
import { FileButton, TABLES } from "../ui/FileButton";
import { FileHeading } from "../ui/FileHeading";
import { Announcement, Busy, Downloaded, Failure } from "../ui/Status";
import { DropZone, Welcome } from "../ui/Welcome";
import { Upload } from "../upload";
import { BookReport } from "./BookReport";
import { ClassList, tally } from "./ClassList";
import {
  checkFiles,
  checkFolder,
  checkUploads,
  expectData,
  expectNothing,
  job,
  type Request,
  shownFile,
} from "./state";

const BOOKS = ".xlsx,.xlsm";
const EXAMPLE = new Upload("homework.xlsx", homework);

export function CheckTab() {
  const work = job.work.value;
  return (
    <>
      {work ? <Results /> : <Start />}
      <Busy tasks={[job.task, job.downloads.task]} />
      <Announcement text={work ? `Checked: ${tally(work.answer)}.` : ""} />
    </>
  );
}

function Start() {
  return (
    <Welcome
      title="Check a hand-built mixture spreadsheet"
      lead="xlgmm follows its formulas through every step of EM, points at the cell that is wrong, and gives the fix."
    >
      <Failure task={job.task} />
      <DropZone
        title="Drop a workbook here, or a whole class's"
        hint={`Excel files (.xlsx or .xlsm) of up to ${FACTS.maxMegabytes} MB, in any layout. No macro is run, and nothing is uploaded.`}
      >
        <FileButton class="primary" accept={BOOKS} multiple onFiles={checkFiles}>
          Choose workbooks
        </FileButton>
        <FileButton accept={BOOKS} folder onFiles={checkFolder}>
          Choose a folder
        </FileButton>
        <button type="button" onClick={() => job.ask(checkUploads([EXAMPLE]))}>
          Try one with a mistake
        </button>
      </DropZone>
    </Welcome>
  );
}

function Results() {
  const work = job.work.value;
  if (!work) return null;
  const { files, expect } = work.request;
  const at = Math.max(0, shownFile.value ? files.indexOf(shownFile.value) : 0);
  const [file, verdict] = [files[at], work.answer[at]];
  const isClass = files.length > 1;
  return (
    <>
      <div class="toolbar">
        <FileHeading name={isClass ? `${files.length} workbooks` : (file?.name ?? "")} />
        <FileButton class="quiet" accept={BOOKS} multiple onFiles={checkFiles}>
          Check others
        </FileButton>
        {expect ? (
          <button type="button" class="quiet" onClick={expectNothing}>
            Stop comparing with {expect.name}
          </button>
        ) : (
          <FileButton class="quiet" accept={TABLES} onFiles={expectData}>
            Compare with the data that were set
          </FileButton>
        )}
        <button type="button" class="quiet" onClick={() => job.clear()}>
          Close
        </button>
        <CheckDownloads request={work.request} />
      </div>
      <div class={isClass ? "workspace" : "workspace alone"}>
        {isClass && <ClassList files={files} verdicts={work.answer} shown={at} />}
        <div class="stack main">
          <Failure task={job.task} />
          <Downloaded downloads={job.downloads} />
          {file && verdict && (
            <BookReport key={file.path} file={file} verdict={verdict} request={work.request} />
          )}
        </div>
      </div>
    </>
  );
}

function CheckDownloads({ request }: { request: Request }) {
  const copies = request.files.length > 1 ? "copies" : "copy";
  const kinds: [CheckFile, string, string][] = [
    ["checked", `Marked ${copies}`, "With the faulty cells coloured, and a comment on each"],
    ["repaired", `Repaired ${copies}`, "With the faulty cells corrected, and checked again"],
    ["marks", "Marks", "An Excel table with a row for each workbook"],
  ];
  return (
    <div class="row downloads">
      {kinds.map(([kind, label, hint]) => (
        <DownloadButton
          key={kind}
          label={label}
          hint={hint}
          primary={kind === (request.files.length > 1 ? "marks" : "checked")}
          disabled={job.task.isBusy}
          onClick={() =>
            job.downloads.start(`Making the ${label.toLowerCase()}`, (control) =>
              call("check_files", { ...request, kind }, control),
            )
          }
        />
      ))}
    </div>
  );
}
