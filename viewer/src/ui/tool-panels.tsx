// What each tool has to say, and its own settings.

import type { ComponentChildren } from "preact";
import type { Level, Tool } from "../app/state.ts";
import { counted, duration, figure, unitOf } from "../app/units.ts";
import { type Finding, type Item, MOVE_FLAGS, type Path, type Vec3, WALKING_SPEED } from "../model.ts";
import { Check, Choice, Fact, LengthSlider, type Props, Section, Slider } from "./controls.tsx";

type PanelProps = Props & { level: Level };

export const TOOL_TEXTS: Record<Tool, { name: string; title: string; hint: string }> = {
  move: {
    name: "Move",
    title: "Move",
    hint: "Drag a crate, a door, a volume or the end of a link. Tiles that bake again glow amber.",
  },
  path: { name: "Path", title: "Path", hint: "Click a start and an end, and then drag either." },
  why: { name: "Why?", title: "Why no navmesh?", hint: "Click a spot to learn why it has no navmesh." },
  crate: { name: "Crate", title: "Add a crate", hint: "Click the ground to put a crate there." },
  door: { name: "Door", title: "Add a door", hint: "Click the ground to put a door there." },
  volume: {
    name: "Volume",
    title: "Add an area volume",
    hint: "Click the ground to mark it with an area. Give that a cost under Areas.",
  },
  link: { name: "Link", title: "Add a link", hint: "Click both ends of a ladder, a jump pad or a teleporter." },
  crowd: { name: "Crowd", title: "Crowd", hint: "Click the navmesh to spawn walkers, or to send them there." },
  walk: {
    name: "Walk",
    title: "Walk",
    hint: "Click to place a capsule. W A S D walk, Shift runs, Space jumps, and Esc leaves.",
  },
};

const PATH_VERDICTS: Record<Path["status"], string> = {
  complete: "It arrives",
  partial: "No way leads there",
  outOfNodes: "The search ran out of nodes",
  startOffNavmesh: "The start has no navmesh",
  endOffNavmesh: "The end has no navmesh",
};
const CAPSULE_EVENTS = {
  wall: "at a wall",
  ceiling: "at a ceiling",
  step: "up a step",
  pushed: "pushed out",
  stuck: "stuck",
};
const SIDES = ["Width", "Height", "Depth"];
const MAX_BATCH = 1000;

function Verdict({ isGood, title, finding }: { isGood: boolean; title: string; finding: Finding | null }) {
  return (
    <div class={`verdict ${isGood ? "good" : "bad"}`} role="status">
      <b>{title}</b>
      {finding && !finding.isWalkable && <p>{finding.text}</p>}
    </div>
  );
}

function PathPanel({ session: { state, store }, level: { metresPerUnit } }: PanelProps) {
  const { path } = state;
  if (!path) return null;
  return (
    <>
      <Verdict isGood={path.status === "complete"} title={PATH_VERDICTS[path.status]} finding={path.finding} />
      <Fact name="Length">{`${figure(path.length, 4)} ${unitOf(metresPerUnit).symbol}`}</Fact>
      <Fact name="Time to walk">{`${figure((path.length * metresPerUnit) / WALKING_SPEED)} s at ${WALKING_SPEED} m/s`}</Fact>
      <Fact name="Time to find">{duration(path.microseconds / 1000)}</Fact>
      <Fact name="Made of">{`${counted(path.corners.length, "corner")}, ${counted(path.links, "link")}`}</Fact>
      <div class="buttons">
        <button onClick={() => store.set({ pathEnds: state.pathEnds.toReversed() })}>Swap ends</button>
        <button onClick={() => store.set({ pathEnds: [] })}>Clear</button>
      </div>
    </>
  );
}

function WhyPanel({ session: { state } }: PanelProps) {
  const { spot, finding } = state;
  if (!spot || !finding) return null;
  return (
    <>
      <Verdict
        isGood={finding.isWalkable}
        title={finding.isWalkable ? "This spot has navmesh" : "No navmesh here"}
        finding={finding}
      />
      <Fact name="Spot">{spot.map((coordinate) => coordinate.toFixed(2)).join(", ")}</Fact>
    </>
  );
}

function ItemPanel({ session, level: { metresPerUnit }, item }: PanelProps & { item: Item }) {
  const put = (change: object) => void session.put({ ...item, ...change });
  return (
    <Section title={`${item.kind} ${item.id}`}>
      {item.kind === "link" ? (
        <Check name="One way" value={item.oneWay} set={(oneWay) => put({ oneWay })} />
      ) : (
        <>
          {SIDES.map((name, axis) => (
            <LengthSlider
              key={name}
              {...{ name, metresPerUnit }}
              metres={[0.1, 15]}
              unit={unitOf(metresPerUnit).symbol}
              value={item.size[axis]!}
              set={(side) => put({ size: item.size.with(axis, Math.abs(side)) as Vec3 })}
            />
          ))}
          <Slider
            name="Turn"
            unit="°"
            range={[0, 360, 5]}
            value={item.turnDegrees}
            set={(turnDegrees) => put({ turnDegrees })}
          />
        </>
      )}
      {item.kind === "volume" && (
        <Slider
          name="Area"
          range={[0, 12, 1]}
          value={item.area}
          set={(area) => put({ area: Math.max(0, Math.min(Math.round(area), 63)) })}
        />
      )}
      <div class="buttons">
        <button onClick={() => session.remove(item.id)}>Remove</button>
      </div>
    </Section>
  );
}

function CrowdPanel({ session }: PanelProps) {
  const { store, state } = session;
  const [main] = state.islands;
  const options: [boolean, string][] = [
    [true, "Spawns"],
    [false, "Sends"],
  ];
  const setBatch = (count: number) => store.set({ batch: Math.max(1, Math.min(Math.round(count), MAX_BATCH)) });
  return (
    <>
      <div class="row">
        <span>A click</span>
        <Choice options={options} value={state.clickSpawns} set={(clickSpawns) => store.set({ clickSpawns })} />
      </div>
      <Slider name="Walkers" range={[10, MAX_BATCH, 10]} value={state.batch} set={setBatch} />
      <div class="buttons">
        <button
          disabled={!main}
          title="Spawn them all over the first island"
          onClick={() => main && session.spawn(state.batch, main.position)}
        >
          Scatter
        </button>
        <button disabled={!state.target} onClick={() => session.sendCrowd(null)}>
          Wander
        </button>
        <button disabled={!state.walkers} onClick={() => session.clearCrowd()}>
          Clear
        </button>
      </div>
    </>
  );
}

function WalkPanel({ session: { state } }: PanelProps) {
  const flags = state.capsuleFlags;
  if (flags === null) return null;
  const events = Object.entries(CAPSULE_EVENTS).filter(
    ([flag]) => flags & MOVE_FLAGS[flag as keyof typeof CAPSULE_EVENTS],
  );
  return (
    <Fact name="Capsule">
      {[flags & MOVE_FLAGS.grounded ? "on the ground" : "in the air", ...events.map(([, text]) => text)].join(", ")}
    </Fact>
  );
}

const PANELS: Partial<Record<Tool, (props: PanelProps) => ComponentChildren>> = {
  path: PathPanel,
  why: WhyPanel,
  crowd: CrowdPanel,
  walk: WalkPanel,
};

export function ToolPanel(props: PanelProps) {
  const { tool, items, selected, path } = props.session.state;
  const [Panel, item] = [PANELS[tool], items.find(({ id }) => id === selected)];
  return (
    <>
      <Section title={TOOL_TEXTS[tool].title}>
        <p class="hint">{TOOL_TEXTS[tool].hint}</p>
        {Panel && <Panel {...props} />}
      </Section>
      {item && <ItemPanel {...props} item={item} />}
      {path && tool !== "path" && (
        <Section title="Path">
          <PathPanel {...props} />
        </Section>
      )}
    </>
  );
}
