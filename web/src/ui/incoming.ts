import { useEffect, useState } from "preact/hooks";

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
    on("drop", (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      setDragging(false);
      const files = [...event.dataTransfer.files];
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
