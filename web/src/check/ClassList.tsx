import type { Verdict } from "../python/calls";
import type { Upload } from "../upload";
import { Badge, VERDICTS } from "./Badge";
import { shownFile } from "./state";

/** Such as "3 pass, 1 fail". */
export function tally(verdicts: Verdict[]): string {
  return Object.keys(VERDICTS)
    .map((word) => [verdicts.filter(({ verdict }) => verdict === word).length, word])
    .filter(([count]) => count)
    .map((pair) => pair.join(" "))
    .join(", ");
}

interface Props {
  files: Upload[];
  verdicts: Verdict[];
  shown: number;
}

export function ClassList({ files, verdicts, shown }: Props) {
  return (
    <nav class="card class-list" aria-label="Workbooks">
      <h3>{tally(verdicts)}</h3>
      {files.map((file, at) => (
        <button
          key={file.path}
          type="button"
          title={file.name}
          aria-current={at === shown}
          onClick={() => {
            shownFile.value = file;
          }}
        >
          <span>{file.name}</span> <Badge verdict={verdicts[at]?.verdict ?? "unreadable"} />
        </button>
      ))}
    </nav>
  );
}
