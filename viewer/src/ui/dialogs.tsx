// The settings to copy, and the help with the licences.

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { embedded } from "../app/embedded.ts";
import { asCpp, asFlags } from "../app/export.ts";
import type { Props } from "./controls.tsx";
import { Icon } from "./icons.tsx";

const CONTROLS = [
  ["Drag", "Orbit, or look round with Fly"],
  ["Right drag", "Look round"],
  ["Middle or Shift drag", "Pan"],
  ["Wheel", "Zoom to the pointer"],
  ["W A S D, Q E", "Fly, and faster with Shift"],
  ["F", "Show the whole level"],
  ["1 to 9", "Choose a tool"],
  ["R, Shift R", "Turn what is selected"],
  ["Delete", "Remove it"],
  ["P", "Pause the crowd"],
  ["Esc", "Take back what the tool began"],
];

function Dialog({ session, title, children }: Props & { title: string; children: ComponentChildren }) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} aria-label={title} onClose={() => session.store.set({ dialog: null })}>
      <h2>
        {title}
        <button class="plain" aria-label="Close" onClick={() => dialog.current?.close()}>
          <Icon name="close" />
        </button>
      </h2>
      {children}
    </dialog>
  );
}

function Copy({ session, title, text, note }: Props & { title: string; text: string; note: string }) {
  const [outcome, setOutcome] = useState("");
  useLayoutEffect(() => {
    const copy = async () => navigator.clipboard.writeText(text);
    copy().then(
      () => setOutcome("Copied to the clipboard."),
      () => setOutcome("The browser keeps the clipboard shut, so select the text and copy it."),
    );
  }, [text]);
  return (
    <Dialog session={session} title={title}>
      <pre>{text}</pre>
      <p class="hint">
        <b>{outcome}</b> {note}
      </p>
    </Dialog>
  );
}

export function Dialogs({ session }: Props) {
  const { state } = session;
  const { dialog, level } = state;
  if (dialog === "cpp" && level) {
    return (
      <Copy
        session={session}
        title="The settings as C++"
        text={asCpp(state, level)}
        note="It bakes what you see here."
      />
    );
  }
  if (dialog === "flags" && level) {
    const note =
      state.items.length > 0 ? "The command takes the file alone, without crates, doors, volumes or links." : "";
    return (
      <Copy session={session} title="The settings as the command's flags" text={asFlags(state, level)} note={note} />
    );
  }
  if (dialog !== "help") return null;
  return (
    <Dialog session={session} title={`Underfoot ${embedded.version}`}>
      <p class="hint">
        Drop an OBJ or glTF level on the page, with any .bin files that it needs. Nothing leaves this computer.
      </p>
      <dl>{CONTROLS.flatMap(([keys, effect]) => [<dt key={keys}>{keys}</dt>, <dd key={effect}>{effect}</dd>])}</dl>
      <details>
        <summary>Licences and third-party notices</summary>
        <pre>{embedded.notices}</pre>
      </details>
    </Dialog>
  );
}
