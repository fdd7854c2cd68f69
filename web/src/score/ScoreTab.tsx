import { useLayoutEffect } from "preact/hooks";
import { Announcement, Busy, Downloaded, Failure } from "../ui/Status";
import { Welcome } from "../ui/Welcome";
import { ScoreResult } from "./ScoreResult";
import { DataStep, ModelStep } from "./Steps";
import { currentFit, followCurrentFit, job } from "./state";

export function ScoreTab() {
  useLayoutEffect(followCurrentFit, [currentFit.value]);
  const result = job.work.value?.answer.result;
  return (
    <>
      <Welcome
        title="Score new data"
        lead="Give each new row its class, its probabilities, and a flag if it is unlike what the model has seen."
      >
        <Failure task={job.task} />
        <div class="halves">
          <ModelStep />
          <DataStep />
        </div>
        <Downloaded downloads={job.downloads} />
        <ScoreResult />
      </Welcome>
      <Busy tasks={[job.task, job.downloads.task]} />
      <Announcement text={result?.tallies.map(({ title }) => title).join(". ") ?? ""} />
    </>
  );
}
