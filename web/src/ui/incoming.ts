import { useEffect, useState } from "preact/hooks";

const NOT_THE_USERS = /^(\.|~\$|(thumbs\.db|desktop\.ini)$)/i;

/** The files in what was dropped, and in any folder among them. */
async function filesIn(transfer: DataTransfer): Promise<File[]> {
  const items = [...transfer.items].filter((item) => item.kind === "file");
  const found = items.map((item) => {
    const entry = item.webkitGetAsEntry();
    return entry?.isDirectory ? filesUnder(entry) : (item.getAsFile() ?? []);
  });
  return (await Promise.all(found)).flat();
}

async function filesUnder(entry: FileSystemEntry): Promise<File[]> {
  if (NOT_THE_USERS.test(entry.name)) return [];
  if (entry.isFile) {
    // Each student may have a folder, with a file of the same name in it.
    const name = entry.fullPath.split("/").slice(2).join(" - ");
    return new Promise((resolve) =>
      (entry as FileSystemFileEntry).file(
        (file) => resolve([new File([file], name)]),
        () => resolve([]),
      ),
    );
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const files: File[] = [];
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve) =>
      reader.readEntries(resolve, () => resolve([])),
    );
    if (!batch.length) return files;
    files.push(...(await Promise.all(batch.map(filesUnder))).flat());
  }
}

export const pastedFile = (text: string) => new File([text], "pasted.tsv");

/** Takes files that are dropped or pasted on the page. Returns whether some are hovering. */
export function useIncomingFiles(receive: ((files: File[]) => void) | undefined, cells: boolean) {
  const [isDragging, setDragging] = useState(false);
  useEffect(() => {
    const controller = new AbortController();
    const on = <Type extends keyof WindowEventMap>(
      type: Type,
      listener: (event: WindowEventMap[Type]) => void,
    ) => addEventListener(type, listener, { signal: controller.signal });
    on("dragover", (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault(); // or the browser would leave the page for the file
      setDragging(Boolean(receive));
    });
    on("dragleave", (event) => event.relatedTarget || setDragging(false));
    on("drop", async (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      setDragging(false);
      const files = await filesIn(event.dataTransfer);
      if (files.length) receive?.(files);
    });
    on("paste", ({ target, clipboardData }) => {
      if (!clipboardData || (target as Element).matches?.("textarea, input:not([type=checkbox])"))
        return;
      // Excel offers a picture of the cells too, so text comes first.
      const text = clipboardData.getData("text/plain");
      if (cells && /[\n\t]/.test(text.trim())) receive?.([pastedFile(text)]);
      else if (clipboardData.files.length) receive?.([...clipboardData.files]);
    });
    return () => controller.abort();
  }, [receive, cells]);
  return isDragging;
}
