// What a task is doing, and why it failed.
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Downloads } from "../downloads";
import { pythonState } from "../python/client";
import type { Task } from "../task";
import { Icon } from "./Icon";
import { Notice, Notices } from "./Notice";

export function Failure({ task }: { task: Task }) {
  const failure = task.failure.value;
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (failure) box.current?.scrollIntoView({ block: "nearest" });
  }, [failure]);
  const goBack = () => {
    task.failure.value = failure?.earlier ?? null;
  };
  return (
    <div ref={box} role="alert" class="live">
      {failure && (
        <Notice kind="error" {...failure} dismiss={() => task.cancel()}>
          {failure.earlier && (
            <button type="button" class="small quiet back" onClick={goBack}>
              <Icon name="back" /> Back to the last question
            </button>
          )}
        </Notice>
      )}
    </div>
  );
}

/** It fades in only once the work has taken a moment. */
export function Busy({ tasks }: { tasks: Task[] }) {
  const task = tasks.find((one) => one.isBusy);
  const progress = task?.progress.value;
  if (!progress) return null;
  const stage = pythonState.value === "starting" ? "Starting xlgmm" : progress.stage;
  const amount = progress.total ? { value: progress.done, max: progress.total } : {};
  return (
    <div class="busy">
      <span>{stage}…</span>
      <progress key={Boolean(progress.total)} aria-label={stage} {...amount} />
      <button type="button" class="small" onClick={() => task.cancel()}>
        Cancel
      </button>
    </div>
  );
}

export function Downloaded({ downloads }: { downloads: Downloads }) {
  const latest = downloads.latest.value;
  return (
    <>
      <Failure task={downloads.task} />
      <div role="status" class="live stack">
        {latest && (
          <p class="downloaded">
            <Icon name="pass" /> Downloaded {latest.name}
          </p>
        )}
        <Notices kind="note" messages={latest?.remarks ?? []} />
      </div>
    </>
  );
}

/** Read out by a screen reader whenever it changes. */
export function Announcement({ text }: { text: string }) {
  return (
    <p class="unseen" role="status">
      {text}
    </p>
  );
}
