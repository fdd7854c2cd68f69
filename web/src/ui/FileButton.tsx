import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";

export const TABLES = ".csv,.tsv,.txt,.dat,.xlsx,.xlsm,.xlsb,.xls,.ods";

interface Props {
  accept: string;
  multiple?: boolean;
  /** For all the files in a folder, at any depth. */
  folder?: boolean;
  class?: string;
  onFiles: (files: File[]) => void;
  children: ComponentChildren;
}

export function FileButton({ accept, multiple, folder, onFiles, children, ...look }: Props) {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <button type="button" {...look} onClick={() => input.current?.click()}>
        {children}
      </button>
      <input
        ref={input}
        type="file"
        hidden
        accept={accept}
        multiple={multiple}
        {...(folder && { webkitdirectory: true })}
        onChange={({ currentTarget }) => {
          const files = [...(currentTarget.files ?? [])];
          currentTarget.value = ""; // so that the same file can be chosen again, once mended
          if (files.length) onFiles(files);
        }}
      />
    </>
  );
}
