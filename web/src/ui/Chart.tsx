import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Config } from "vega-lite";
import { viewOf } from "../drawing";
import type { Figure } from "../python/calls";

/** Where the plotting area lies in the chart, in pixels. */
export interface Frame {
  left: number;
  top: number;
  width: number;
  height: number;
  /** From the data's units to pixels from the area's left. */
  x: (value: number) => number;
}

const TEXT = { labelColor: "var(--muted)", labelFontSize: 12, titleColor: "var(--muted)" };
const LOOK: Config = {
  font: "Inter, system-ui, sans-serif",
  background: "transparent",
  aria: false,
  view: { stroke: null },
  axis: {
    ...TEXT,
    titleFontSize: 12,
    titleFontWeight: "normal",
    titleLimit: 400,
    grid: false,
    gridColor: "var(--line)",
    domainColor: "var(--border)",
    tickColor: "var(--border)",
  },
  legend: { ...TEXT, title: null, symbolOpacity: 1, labelLimit: 220, orient: "bottom", offset: 10 },
};
const PANEL_WIDTH = 340;
const LEGEND_ENTRY_WIDTH = 125;

interface Props {
  figure: Figure;
  /** Of the plotting area. */
  height?: number;
  /** What to lay over the plotting area. */
  children?: (frame: Frame) => ComponentChildren;
}

export function Chart({ figure, height = 260, children }: Props) {
  const box = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  const [frame, setFrame] = useState<Frame | null>(null);

  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => setWidth(box.current?.clientWidth ?? 0));
    if (box.current) observer.observe(box.current);
    return () => observer.disconnect();
  }, []);

  useLayoutEffect(() => {
    if (!width) return;
    const isOne = "layer" in figure;
    const size = isOne
      ? { width, height, autosize: { type: "fit-x", contains: "padding" } }
      : { columns: Math.max(1, Math.round(width / PANEL_WIDTH)) };
    const columns = Math.floor((isOne ? width : PANEL_WIDTH) / LEGEND_ENTRY_WIDTH);
    const look = { ...LOOK, legend: { ...LOOK.legend, columns } };
    // It is drawn aside and then swapped in, so that the chart never blinks.
    const drawing = document.createElement("div");
    drawing.ariaHidden = "true"; // the description speaks for it
    const view = viewOf({ ...figure, ...size } as Figure, look);
    let isCurrent = true;
    view.renderer("svg").initialize(drawing);
    view.runAsync().then(() => {
      if (!isCurrent) return;
      box.current?.replaceChildren(drawing);
      const [left, top] = view.origin().map((at) => at + Number(figure.padding));
      if (isOne && left !== undefined && top !== undefined) {
        setFrame({ left, top, width: view.signal("width"), height, x: view.scale("x") });
      }
    });
    return () => {
      isCurrent = false;
      view.finalize();
    };
  }, [figure, width, height]);

  return (
    <div class="chart">
      <div
        ref={box}
        role="img"
        aria-label={figure.description}
        style={{ minHeight: `${height}px` }}
      />
      {frame && children?.(frame)}
    </div>
  );
}
