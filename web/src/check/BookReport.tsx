import { useState } from "preact/hooks";
import type { Options, Verdict } from "../python/calls";
import { DataTable } from "../ui/DataTable";
import type { Upload } from "../upload";
import { Badge, VERDICTS } from "./Badge";
import { FindingCard } from "./FindingCard";
import { Hints } from "./Hints";
import { SheetView } from "./SheetView";
import { job } from "./state";

interface Props {
  file: Upload;
  verdict: Verdict;
  request: { files: Upload[]; options: Options };
}

export function BookReport({ file, verdict, request }: Props) {
  const { findings, checked, fit } = verdict;
  const [chosen, setPlace] = useState<string>();
  const place = chosen ?? findings.flatMap(({ cells }) => cells)[0] ?? "";
  const isAlone = request.files.length === 1;
  const needsHints =
    verdict.verdict === "inconclusive" || Boolean(request.options.data || request.options.means);
  return (
    <div class="stack result" aria-busy={job.task.isBusy}>
      <section class="card verdict">
        <Badge verdict={verdict.verdict} />
        <div>
          <h3 class="finding">{VERDICTS[verdict.verdict].meaning}</h3>
          <p class="muted">{isAlone ? verdict.headline : `${file.name}: ${verdict.headline}`}</p>
        </div>
      </section>
      {verdict.verdict !== "unreadable" && (
        <div class="beside-sheet">
          <div class="stack">
            {findings.map((finding, at) => (
              <FindingCard key={at} finding={finding} place={place} onPlace={setPlace} />
            ))}
            {isAlone && needsHints && <Hints options={request.options} />}
            {fit && (
              <section class="card">
                <DataTable table={fit} />
              </section>
            )}
            {checked.length > 0 && (
              <section class="card stack">
                <h3>What was checked</h3>
                <ul>
                  {checked.map((sentence) => (
                    <li key={sentence}>{sentence}</li>
                  ))}
                </ul>
              </section>
            )}
          </div>
          <SheetView file={file} findings={findings} place={place} onPlace={setPlace} />
        </div>
      )}
    </div>
  );
}
