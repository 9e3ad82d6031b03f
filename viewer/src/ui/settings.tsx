// The left panel: how the level is read, who walks it, and what is drawn.

import { areasInUse } from "../app/export.ts";
import type { Layers, Level } from "../app/state.ts";
import { figure, unitOf, UNITS } from "../app/units.ts";
import { type Agent, type Axis, GROUND_AREA, LINK_AREA } from "../model.ts";
import { areaColour } from "../stage/palette.ts";
import { Check, Choice, Fact, LengthSlider, NumberBox, type Props, Section, Slider, Swatch } from "./controls.tsx";

/** With the ends of their sliders, in metres. */
const AGENT_LENGTHS: Record<"body" | "leaps", [keyof Agent, string, [number, number]][]> = {
  body: [
    ["radius", "Radius", [0.1, 2]],
    ["height", "Height", [0.2, 5]],
    ["max_climb", "Max climb", [0, 2]],
  ],
  leaps: [
    ["max_drop", "Max drop", [0, 10]],
    ["max_jump", "Max jump", [0, 6]],
    ["max_jump_up", "Jump up", [0, 4]],
  ],
};
const LAYER_NAMES: Record<keyof Layers, string> = {
  level: "Level",
  backFaces: "Back faces",
  navmesh: "Navmesh",
  islands: "Islands",
  areas: "Areas",
  links: "Links",
  tiles: "Tiles",
  bvh: "BVH",
};
const TILE_SIZES = [16, 32, 64, 128];
const AXES: [Axis, string][] = [
  ["y", "Y"],
  ["z", "Z"],
];

export function areaName(area: number): string {
  return area === GROUND_AREA ? "Ground" : area === LINK_AREA ? "Links" : `Area ${area}`;
}

function LevelSettings({ session, level }: Props & { level: Level }) {
  const { up, metresPerUnit, bounds, tileSize } = level;
  const unit = unitOf(metresPerUnit);
  const sides = (up === "y" ? ([0, 2, 1] as const) : ([0, 1, 2] as const)).map(
    (axis) => bounds[1][axis] - bounds[0][axis],
  );
  return (
    <Section title="Level">
      <div class="row">
        <span>Up axis</span>
        <Choice options={AXES} value={up} set={(up) => void session.reopen({ up })} />
      </div>
      <div class="row">
        <span>Unit</span>
        <select
          aria-label="Unit"
          value={unit.metres}
          onChange={({ currentTarget }) => void session.reopen({ metresPerUnit: Number(currentTarget.value) })}
        >
          {[...new Set([...UNITS, unit])].map(({ name, metres, symbol }) => (
            <option key={name} value={metres}>
              {symbol === "u" ? "other" : name}
            </option>
          ))}
        </select>
        <NumberBox
          name="Metres in a unit"
          unit="m"
          value={metresPerUnit}
          set={(to) => void session.reopen({ metresPerUnit: to })}
        />
      </div>
      <div class="row">
        <span>Tile cells</span>
        <Choice
          options={TILE_SIZES.map((size): [number, string] => [size, `${size}`])}
          value={tileSize}
          set={(tileSize) => void session.reopen({ tileSize })}
        />
      </div>
      <Fact name="Size">{sides.map((side) => figure(side * metresPerUnit, 2)).join(" × ")} m</Fact>
    </Section>
  );
}

function AgentSettings({ session, level: { metresPerUnit } }: Props & { level: Level }) {
  const { agent } = session.state;
  const sliders = (group: keyof typeof AGENT_LENGTHS) =>
    AGENT_LENGTHS[group].map(([field, name, metres]) => (
      <LengthSlider
        key={field}
        {...{ name, metres, metresPerUnit }}
        unit={unitOf(metresPerUnit).symbol}
        value={agent[field]}
        set={(value) => session.setAgent({ [field]: value })}
      />
    ));
  return (
    <Section title="Agent">
      {sliders("body")}
      <Slider
        name="Max slope"
        unit="°"
        range={[5, 85, 1]}
        value={agent.max_slope_degrees}
        set={(value) => session.setAgent({ max_slope_degrees: value })}
      />
      {sliders("leaps")}
    </Section>
  );
}

function AreaSettings({ session }: Props) {
  return (
    <Section title="Areas" aside="cost">
      {areasInUse(session.state).map((area) => {
        const rule = session.state.rules.find((rule) => rule.area === area) ?? { area, cost: 1, closed: false };
        return (
          <div class="row" key={area} role="group" aria-label={areaName(area)}>
            <span>
              <Swatch colour={areaColour(area)} />
              {areaName(area)}
            </span>
            <Check name="Closed" value={rule.closed} set={(closed) => session.setRule({ ...rule, closed })} />
            <NumberBox name="Cost" unit="×" value={rule.cost} set={(cost) => session.setRule({ ...rule, cost })} />
          </div>
        );
      })}
    </Section>
  );
}

function LayerSettings({ session: { state, store } }: Props) {
  const { layers, bvh, bvhDepth } = state;
  const setDepth = (depth: number) => store.set({ bvhDepth: Math.max(0, Math.min(Math.round(depth), 64)) });
  return (
    <Section title="Show">
      <div class="layers">
        {(Object.entries(LAYER_NAMES) as [keyof Layers, string][]).map(([layer, name]) => (
          <Check
            key={layer}
            name={name}
            value={layers[layer]}
            set={(on) => store.set({ layers: { ...layers, [layer]: on } })}
          />
        ))}
      </div>
      {layers.bvh && <Slider name="BVH depth" range={[0, 10, 1]} value={bvhDepth} set={setDepth} />}
      {layers.bvh && bvh && (
        <Fact name="Boxes">{bvh.isCutShort ? `the first ${figure(bvh.boxes)}` : figure(bvh.boxes)}</Fact>
      )}
    </Section>
  );
}

export function Settings({ session }: Props) {
  const { level } = session.state;
  return (
    <aside class="left">
      {level && <LevelSettings session={session} level={level} />}
      {level && <AgentSettings session={session} level={level} />}
      {level && <AreaSettings session={session} />}
      {level && <LayerSettings session={session} />}
    </aside>
  );
}
