import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Column } from "../python/calls";
import { Checkbox } from "../ui/fields";
import { chooseColumns } from "./state";

interface Props {
  columns: Column[];
  chosen: string[];
  /** Once there is an answer, it needs the room. */
  isCompact: boolean;
}

export function Columns({ columns, chosen, isCompact }: Props) {
  const [wantsSeveral, setWantsSeveral] = useState(false);
  const isSeveral = wantsSeveral || chosen.length > 1;
  const numeric = columns.filter((column) => column.is_numeric);
  const toggled = (name: string) =>
    chosen.includes(name) ? chosen.filter((one) => one !== name) : [...chosen, name];
  const cards = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    cards.current?.querySelector("[aria-pressed=true]")?.scrollIntoView({ inline: "nearest" });
    scrollTo(0, 0);
  }, [isCompact]);
  return (
    <section class={isCompact ? "columns compact" : "columns"}>
      <h3 class={isCompact ? "unseen" : ""}>Which column holds the measurements?</h3>
      <div class="column-cards" ref={cards}>
        {(isCompact ? numeric : columns).map((column) => (
          <button
            key={column.name}
            type="button"
            class="column-card"
            title={column.name}
            disabled={!column.is_numeric}
            aria-pressed={chosen.includes(column.name)}
            onClick={() => chooseColumns(isSeveral ? toggled(column.name) : [column.name])}
          >
            {column.is_numeric ? <Bars heights={column.bars} /> : <span class="bars">Text</span>}
            <b>{column.name}</b> <small>{column.summary}</small>
          </button>
        ))}
      </div>
      {numeric.length > 1 && (
        <Checkbox
          label="Several columns"
          value={isSeveral}
          onChange={(isTicked) => {
            setWantsSeveral(Boolean(isTicked));
            if (!isTicked && chosen.length > 1) chooseColumns(chosen.slice(0, 1));
          }}
        />
      )}
    </section>
  );
}

function Bars({ heights }: { heights: number[] }) {
  return (
    <svg
      class="bars"
      viewBox={`0 -1 ${heights.length} 1`}
      preserveAspectRatio="none"
      aria-hidden="true"
    >
      <path d={heights.map((height, at) => `M${at} 0v${-height}h.85V0z`).join("")} />
    </svg>
  );
}
