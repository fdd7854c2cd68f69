// Vega, with expressions interpreted, since the page's policy allows no eval.
import { parse, View } from "vega";
import { expressionInterpreter } from "vega-interpreter";
import { type Config, compile, type TopLevelSpec } from "vega-lite";

const SHARP = 2;

export function viewOf(figure: TopLevelSpec, config?: Config): View {
  const runtime = parse(compile(figure, { config }).spec, undefined, { ast: true });
  return new View(runtime, { expr: expressionInterpreter, renderer: "none" });
}

async function drawn<Picture>(figure: TopLevelSpec, draw: (view: View) => Promise<Picture>) {
  const view = viewOf(figure);
  try {
    return await draw(view);
  } finally {
    view.finalize();
  }
}

export const svgOf = (figure: TopLevelSpec) => drawn(figure, (view) => view.toSVG());

export async function pngOf(figure: TopLevelSpec): Promise<Blob> {
  const canvas = await drawn(figure, (view) => view.toCanvas(SHARP));
  return new Promise((resolve, reject) =>
    canvas.toBlob((png) => (png ? resolve(png) : reject(new Error("the figure is too large")))),
  );
}
