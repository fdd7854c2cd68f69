import { signal } from "@preact/signals";
import { Job } from "../job";
import type { Lesson, Options, Stage } from "../python/calls";
import { call } from "../python/client";

interface Request {
  /** Null for the article's own. */
  points: number[] | null;
  options: Options;
}

export const job = new Job<Request, Lesson>("Working the example", async (request, control) => ({
  request,
  answer: await call("lesson", { points: request.points }, control),
}));

export const stepNumber = signal(0);
export const stage = signal<Stage>("curves");

export const teach = (points: number[] | null) => job.ask({ points, options: {} });
