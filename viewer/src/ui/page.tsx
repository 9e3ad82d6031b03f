// The page's layout, with its top bar and its status line.

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Tools } from "../app/tools.ts";
import { counted, duration } from "../app/units.ts";
import type { Props } from "./controls.tsx";
import { Dialogs } from "./dialogs.tsx";
import { Icon } from "./icons.tsx";
import { Inspector } from "./inspector.tsx";
import { Settings } from "./settings.tsx";
import { Viewport } from "./viewport.tsx";

function TopBar({ session }: Props) {
  const { level } = session.state;
  const chooser = useRef<HTMLInputElement>(null);
  const choose = (input: HTMLInputElement) => {
    void session.openFiles([...(input.files ?? [])]);
    // So that the same file can be chosen again.
    input.value = "";
  };
  return (
    <header>
      <h1>
        <Icon name="logo" />
        Underfoot
      </h1>
      <b class="file">{level?.name}</b>
      <span class="counts">
        {level && `${counted(level.triangles, "triangle")} · ${counted(level.objects, "object")}`}
      </span>
      <input
        ref={chooser}
        type="file"
        multiple
        hidden
        accept=".obj,.gltf,.glb,.bin,.ufmesh"
        onChange={({ currentTarget }) => choose(currentTarget)}
      />
      <button class="primary" onClick={() => chooser.current?.click()}>
        <Icon name="open" />
        Open a level
      </button>
      <button onClick={() => void session.openVillage()}>Village</button>
      <hr />
      <button disabled={!level} onClick={() => session.store.set({ dialog: "cpp" })}>
        <Icon name="copy" />
        Copy C++
      </button>
      <button disabled={!level} onClick={() => session.store.set({ dialog: "flags" })}>
        <Icon name="copy" />
        Copy flags
      </button>
      <hr />
      <button onClick={() => session.store.set({ dialog: "help" })}>Help</button>
    </header>
  );
}

function StatusLine({ session: { state, store } }: Props) {
  const { flies, walkers, isPaused, pace, capsuleFlags } = state;
  const view = `Drag to ${flies ? "look round" : "orbit"} · Shift-drag to pan · Wheel to zoom`;
  return (
    <footer>
      <span>{`${view} · W A S D to ${capsuleFlags === null ? "fly" : "walk"} · Drop an OBJ or glTF file to open it`}</span>
      {walkers > 0 && <output aria-label="Crowd">{counted(walkers, "walker")}</output>}
      {pace.stepsPerSecond > 0 && (
        <output aria-label="Pace">{`${pace.stepsPerSecond.toFixed(0)} steps/s · ${duration(pace.stepMilliseconds)} a step`}</output>
      )}
      {walkers > 0 && (
        <button onClick={() => store.set({ isPaused: !isPaused })}>{isPaused ? "Resume" : "Pause"}</button>
      )}
    </footer>
  );
}

export function Page({ session, tools }: Props & { tools: Tools }) {
  const [, setShown] = useState(session.state);
  useLayoutEffect(() => session.store.watch(null, () => setShown(session.state)), [session]);
  return (
    <>
      <TopBar session={session} />
      <Settings session={session} />
      <Viewport session={session} tools={tools} />
      <Inspector session={session} />
      <StatusLine session={session} />
      <Dialogs session={session} />
    </>
  );
}
