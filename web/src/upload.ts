import { Problem } from "./problem";

let uploads = 0;

/** A file as it was when the user gave it. No two have the same path. */
export class Upload {
  readonly path: string;

  constructor(
    readonly name: string,
    readonly bytes: Uint8Array,
  ) {
    this.path = `/uploads/${++uploads}/${name}`;
  }

  static async of(file: File): Promise<Upload> {
    if (file.size > FACTS.maxMegabytes * 1e6) {
      throw Problem.of(
        `${file.name} is larger than the ${FACTS.maxMegabytes} MB that a browser can bear. ` +
          "Save part of it, or use the xlgmm command, which takes more.",
      );
    }
    const content = await file.arrayBuffer().catch(() => {
      throw Problem.of(`${file.name} could not be read. If it is a folder, drop the files in it.`);
    });
    return new Upload(file.name, new Uint8Array(content));
  }
}
