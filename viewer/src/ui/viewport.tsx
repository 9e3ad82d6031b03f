// The view, and what floats over it: the tools, the cut, the legend and the notices.

import { useLayoutEffect, useRef } from "preact/hooks";
import { areasInUse } from "../app/export.ts";
import { frameLevel } from "../app/input.ts";
import { type Level, type State, TOOLS } from "../app/state.ts";
import type { Tools } from "../app/tools.ts";
import { figure, unitOf } from "../app/units.ts";
import { GROUND_AREA, LINK_AREA } from "../model.ts";
import { areaColour, COLOURS, islandColour } from "../stage/palette.ts";
import { Choice, type Props, Swatch } from "./controls.tsx";
import { Icon } from "./icons.tsx";
import { areaName } from "./settings.tsx";
import { TOOL_TEXTS } from "./tool-panels.tsx";

const CUT_STOPS = 1000;
const CAMERAS: [boolean, string][] = [
  [false, "Orbit"],
  [true, "Fly"],
];

type Entry = [isShown: boolean, name: string, colour: string, shape?: "line" | "dot"];

function legendOf(state: State): Entry[] {
  const { layers, islands, links, walkers, path } = state;
  const hasIslands = layers.navmesh && layers.islands && islands.length > 1;
  const hasLinks = (kind: string) => layers.links && links.some((link) => (link.joined ? link.kind : "loose") === kind);
  const areas = areasInUse(state).filter((area) => area !== GROUND_AREA && area !== LINK_AREA);
  return [
    [layers.level, "Level", COLOURS.level],
    [layers.level && layers.backFaces, "Back face", COLOURS.backFace],
    [layers.navmesh, hasIslands ? "Main island" : "Navmesh", COLOURS.navmesh],
    [
      hasIslands,
      "Other islands",
      `conic-gradient(${[1, 2, 3, 4].map((rank) => `${islandColour(rank)} 0 ${25 * rank}%`).join()})`,
    ],
    ...areas.map((area): Entry => [layers.navmesh && layers.areas, areaName(area), areaColour(area)]),
    [layers.navmesh, "Baked again", COLOURS.rebaked],
    [layers.tiles, "Tile edge", COLOURS.tiles, "line"],
    [hasLinks("own"), "Link", COLOURS.own, "line"],
    [hasLinks("loose"), "Link off the navmesh", COLOURS.bad, "line"],
    [hasLinks("drop"), "Drop", COLOURS.drop, "line"],
    [hasLinks("jump"), "Jump", COLOURS.jump, "line"],
    [path !== null, "Path", COLOURS.path, "line"],
    [layers.bvh, "BVH node", COLOURS.bvhNode, "line"],
    [layers.bvh, "BVH leaf", COLOURS.bvhLeaf, "line"],
    [walkers > 0, "Walking", COLOURS.walking, "dot"],
    [walkers > 0, "Arrived", COLOURS.resting, "dot"],
    [walkers > 0, "On a link", COLOURS.onLink, "dot"],
    [walkers > 0, "No way", COLOURS.stuck, "dot"],
  ];
}

function Legend({ session }: Props) {
  const shown = legendOf(session.state).filter(([isShown]) => isShown);
  return (
    <ul class="legend float" aria-label="Legend">
      {shown.map(([, name, colour, shape]) => (
        <li key={name}>
          <Swatch colour={colour} shape={shape} />
          {name}
        </li>
      ))}
    </ul>
  );
}

function Cut({ session: { state, store }, level }: Props & { level: Level }) {
  const [low, high] = level.bounds.map((corner) => corner[level.up === "z" ? 2 : 1]) as [number, number];
  const setStop = (stop: number) =>
    store.set({ cut: stop < CUT_STOPS ? low + ((high - low) * stop) / CUT_STOPS : null });
  return (
    <label class="cut float" title="Cut away what is above this height">
      <Icon name="cut" />
      <input
        type="range"
        aria-label="Cut height"
        min={1}
        max={CUT_STOPS}
        value={state.cut === null ? CUT_STOPS : (CUT_STOPS * (state.cut - low)) / (high - low || 1)}
        onInput={({ currentTarget }) => setStop(currentTarget.valueAsNumber)}
      />
      <span>{state.cut === null ? "Cut" : `${figure(state.cut, 2)} ${unitOf(level.metresPerUnit).symbol}`}</span>
    </label>
  );
}

function Notices({ session }: Props) {
  const { notices, opening, progress } = session.state;
  return (
    <div class="notices">
      {(opening !== null || progress) && (
        <div class="notice float">
          <div>
            <b>
              {opening === null
                ? `Baking ${figure(progress!.done)} of ${figure(progress!.total)} tiles`
                : `Reading ${opening}`}
            </b>
            {opening === null ? <progress value={progress!.done} max={progress!.total || 1} /> : <progress />}
          </div>
          {opening !== null && <button onClick={() => session.cancelOpening()}>Cancel</button>}
        </div>
      )}
      {notices.map((notice) => (
        <div key={notice.text} class={`notice float ${notice.kind}`} role={notice.kind === "error" ? "alert" : "note"}>
          <div>
            <b>{notice.title}</b>
            <p>{notice.text}</p>
          </div>
          <button
            class="plain"
            aria-label="Dismiss"
            onClick={() => session.store.set({ notices: notices.filter((other) => other !== notice) })}
          >
            <Icon name="close" />
          </button>
        </div>
      ))}
    </div>
  );
}

export function Viewport({ session, tools }: Props & { tools: Tools }) {
  const { state, store, stage } = session;
  const holder = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => holder.current?.append(stage.canvas), [stage]);
  return (
    <main>
      <div class="stage" ref={holder} />
      <nav class="tools float" aria-label="Tools">
        {TOOLS.map((tool, index) => (
          <button
            key={tool}
            aria-pressed={tool === state.tool}
            title={`${TOOL_TEXTS[tool].title} (${index + 1})`}
            onClick={() => tools.choose(tool)}
          >
            <Icon name={tool} />
            {TOOL_TEXTS[tool].name}
          </button>
        ))}
      </nav>
      <div class="camera float">
        <Choice options={CAMERAS} value={state.flies} set={(flies) => store.set({ flies })} />
        <button
          class="plain"
          aria-label="Show the whole level"
          title="Show the whole level (F)"
          onClick={() => frameLevel(session)}
        >
          <Icon name="fit" />
        </button>
      </div>
      {state.level && <Cut session={session} level={state.level} />}
      {state.level && <Legend session={session} />}
      <Notices session={session} />
      {state.isFileOver && <div class="drop">Drop an OBJ or glTF level</div>}
    </main>
  );
}
