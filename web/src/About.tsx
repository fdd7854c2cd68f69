import { useSignal } from "@preact/signals";
import { useRef } from "preact/hooks";
import { unpacked } from "./bytes";
import { part } from "./parts";
import { Icon } from "./ui/Icon";

export function About() {
  const dialog = useRef<HTMLDialogElement>(null);
  const licences = useSignal("");
  const readLicences = async () => {
    licences.value = await unpacked(await part("licences")).text();
  };
  return (
    <>
      <button type="button" class="quiet" onClick={() => dialog.current?.showModal()}>
        <Icon name="lock" /> <span>Stays on this computer</span>
      </button>
      <dialog ref={dialog} aria-labelledby="about-title">
        <form method="dialog" class="row spread">
          <h2 id="about-title">Your data stay on this computer</h2>
          <button type="submit" class="quiet" aria-label="Close">
            <Icon name="close" />
          </button>
        </form>
        <p>
          This one file is the whole of xlgmm {FACTS.version}. Its content security policy tells
          your browser to refuse every network request, so nothing that you open here can be sent
          anywhere. It works with the network off, and keeps nothing once you close it.
        </p>
        <h3>How much it takes</h3>
        <p>
          A file may have up to {FACTS.maxMegabytes} MB, {FACTS.largestTable}. Excel downloads are
          made from up to {FACTS.largestWorkbook}. The xlgmm command takes more.
        </p>
        <details onToggle={readLicences}>
          <summary>Licences of the libraries in this file</summary>
          <pre class="licences">{licences}</pre>
        </details>
      </dialog>
    </>
  );
}
