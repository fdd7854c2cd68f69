import { useId, useRef } from "preact/hooks";
import { pastedFile } from "./incoming";

/** For those who would not think of pasting straight onto the page. */
export function PasteButton({ onFiles }: { onFiles: (files: File[]) => void }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  return (
    <>
      <button type="button" onClick={() => dialog.current?.showModal()}>
        Paste cells
      </button>
      <dialog ref={dialog} aria-labelledby={id}>
        <form
          method="dialog"
          class="stack"
          onSubmit={({ currentTarget }) => {
            onFiles([pastedFile(String(new FormData(currentTarget).get("cells")))]);
            currentTarget.reset();
          }}
        >
          <h2 id={id}>Paste cells</h2>
          <label class="field">
            Copy them in Excel, with their headings, and paste them here.
            <textarea name="cells" rows={10} required spellcheck={false} wrap="off" />
          </label>
          <div class="row">
            <button type="submit" class="primary">
              Use these cells
            </button>
            <button type="button" onClick={() => dialog.current?.close()}>
              Cancel
            </button>
          </div>
        </form>
      </dialog>
    </>
  );
}
