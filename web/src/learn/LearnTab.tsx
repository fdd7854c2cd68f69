import { useLayoutEffect } from "preact/hooks";
import type { Lesson } from "../python/calls";
import { call } from "../python/client";
import { Chart } from "../ui/Chart";
import { DownloadButton } from "../ui/DownloadButton";
import { Notices } from "../ui/Notice";
import { Readout } from "../ui/Readout";
import { Busy, Downloaded, Failure } from "../ui/Status";
import { Formulas } from "./Formulas";
import { Points } from "./Points";
import { Stepper } from "./Stepper";
import { job, stepNumber, teach } from "./state";

export function LearnTab() {
  useLayoutEffect(() => {
    if (!job.request.value) teach(null);
  }, []);
  const lesson = job.work.value?.answer;
  const download = (points: number[]) =>
    job.downloads.start("Making the workbook", (control) =>
      call("lesson_file", { points }, control),
    );
  return (
    <>
      <div class="toolbar">
        <h2>How EM finds two clusters in eight points</h2>
        {lesson && <Stepper steps={lesson.steps} />}
        <div class="row downloads">
          <DownloadButton
            primary
            label="Workbook"
            hint="These points and steps, as live formulas"
            disabled={!lesson || job.task.isBusy}
            onClick={() => lesson && download(lesson.points)}
          />
        </div>
      </div>
      <div class="workspace alone">
        <div class="stack main">
          <Failure task={job.task} />
          <Downloaded downloads={job.downloads} />
          {lesson ? (
            <Step lesson={lesson} />
          ) : (
            <div class="row">
              <button type="button" disabled={job.task.isBusy} onClick={() => teach(null)}>
                Work the example
              </button>
            </div>
          )}
        </div>
      </div>
      <Busy tasks={[job.task, job.downloads.task]} />
    </>
  );
}

function Step({ lesson }: { lesson: Lesson }) {
  const step = lesson.steps[stepNumber.value];
  if (!step) return null;
  // A newcomer should meet the lesson first; someone who has changed a point, what came of it.
  const warnings = <Notices kind="warning" messages={lesson.warnings} />;
  return (
    <div class="stack result" aria-busy={job.task.isBusy}>
      {!lesson.is_original && warnings}
      <div class="lesson">
        <section class="card stack">
          <p>
            {stepNumber.value
              ? "Each curve has been refitted to the shares of the step before, and the points are shared out again."
              : "EM starts from a guess: two like curves, evenly spaced. The bar at each point shows how they share it."}
          </p>
          <Chart figure={step.figure} height={Math.max(200, Math.min(380, innerHeight - 640))} />
          <Readout readings={step.readings} />
        </section>
        <Points lesson={lesson} step={step} />
      </div>
      <Formulas sheet={lesson.sheet} step={step} />
      {lesson.is_original && warnings}
    </div>
  );
}
