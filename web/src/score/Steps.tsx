// The two things that scoring needs.
import { currentTab } from "../tabs";
import { FileButton, TABLES } from "../ui/FileButton";
import { Select } from "../ui/fields";
import { Icon } from "../ui/Icon";
import { PasteButton } from "../ui/PasteButton";
import { ReadingFields } from "../ui/ReadingFields";
import { change, chooseCurrentFit, currentFit, job, openModel, openRows } from "./state";

function Chosen({ name, about }: { name: string; about: string }) {
  return (
    <div>
      <p class="file-name">
        <Icon name="pass" /> <span>{name}</span>
      </p>
      <p class="muted">{about}</p>
    </div>
  );
}

export function ModelStep() {
  const model = job.work.value?.request.model;
  const findClusters = () => {
    currentTab.value = "find";
  };
  return (
    <section class="card stack">
      <h3 class="kicker">1. The model</h3>
      {model ? (
        <Chosen
          name={model.options ? `Your fit of ${model.file.name}` : model.file.name}
          about={job.work.value?.answer.about_model ?? ""}
        />
      ) : (
        <p>Use a fit that you make here, a saved model, or a workbook from xlgmm.</p>
      )}
      <div class="row">
        <FileButton class={model ? "" : "primary"} accept=".json,.xlsx,.xlsm" onFiles={openModel}>
          Open a model or workbook
        </FileButton>
        {!model?.options && (
          <button type="button" onClick={currentFit.value ? chooseCurrentFit : findClusters}>
            {currentFit.value ? "Use my fit" : "Make a fit"}
          </button>
        )}
      </div>
    </section>
  );
}

export function DataStep() {
  const { request, answer } = job.work.value ?? {};
  const isNext = request?.model && !request.file;
  return (
    <section class="card stack">
      <h3 class="kicker">2. The new data</h3>
      {request?.file ? (
        <Chosen name={request.file.name} about={answer?.size ?? ""} />
      ) : (
        <p>Drop a CSV or Excel file on this page, or paste cells from Excel.</p>
      )}
      {request?.file &&
        answer?.needed.map((name, at) => (
          <Select
            key={at}
            label={`The column that holds ${name}`}
            hint={answer.chosen[at] ? undefined : "The file has no column of that name."}
            options={["", ...answer.offered].map((one) => [one, one || "Choose a column"])}
            value={answer.chosen[at] ?? ""}
            onChange={(chosen) => change({ column: answer.chosen.with(at, chosen) })}
          />
        ))}
      <div class="row">
        <FileButton class={isNext ? "primary" : ""} accept={TABLES} onFiles={openRows}>
          Choose a file
        </FileButton>
        <PasteButton onFiles={openRows} />
      </div>
      {request?.file && answer && (
        <details>
          <summary>How the file is read</summary>
          <ReadingFields sheets={answer.sheets} options={request.options} change={change} />
        </details>
      )}
    </section>
  );
}
