import iris from "../../../examples/iris.csv";
import lengths from "../../../examples/lengths.csv";
import serology from "../../../examples/serology.csv";
import faithful from "../../../faithful.csv";
import type { Options } from "../python/calls";
import { Upload } from "../upload";

export const EXAMPLES: { title: string; about: string; file: Upload; options: Options }[] = [
  {
    title: "Old Faithful",
    about: "Short and long waits for a geyser, and the cutoff between them.",
    file: new Upload("faithful.csv", faithful),
    options: { column: ["waiting"] },
  },
  {
    title: "Antibody titres",
    about: "How many are positive at each age, from values such as <3.",
    file: new Upload("serology.csv", serology),
    options: {
      column: ["parvo_limited"],
      k: 2,
      log: true,
      by: "age_group",
      shared: true,
      names: "Negative, Positive",
    },
  },
  {
    title: "Lengths of fish",
    about: "Three year classes in a simulated table of frequencies.",
    file: new Upload("lengths.csv", lengths),
    options: { column: ["length"], counts: "fish" },
  },
  {
    title: "Iris flowers",
    about: "Three clusters in two columns at once.",
    file: new Upload("iris.csv", iris),
    options: { column: ["Petal.Length", "Petal.Width"], k: 3 },
  },
];
