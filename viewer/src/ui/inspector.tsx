// The right panel: the tool in hand, and what the bake gave.

import type { Level } from "../app/state.ts";
import { counted, duration, figure } from "../app/units.ts";
import type { Island } from "../model.ts";
import { islandColour } from "../stage/palette.ts";
import { boxOnStage } from "../stage/stage.ts";
import { Fact, type Props, Section, Swatch } from "./controls.tsx";
import { ToolPanel } from "./tool-panels.tsx";

const LISTED = { islands: 100, tiles: 12, failures: 5 };
/** Smaller islands are drawn, but not listed. In square metres. */
const LEAST_SURFACE = 1;

function BakePanel({ session: { state } }: Props) {
  const { bake, rebake, links } = state;
  if (!bake) return null;
  return (
    <Section title="Navmesh">
      {bake.polygons === 0 && (
        <div class="verdict bad">
          <b>There is no navmesh</b>
          <p>Check the axis, the unit and the agent's size, or ask Why? of a floor.</p>
        </div>
      )}
      {bake.failures.length > 0 && (
        <div class="verdict bad">
          <b>{counted(bake.failures.length, "tile")} failed to bake</b>
          {bake.failures.slice(0, LISTED.failures).map((message) => (
            <p key={message}>{message}</p>
          ))}
        </div>
      )}
      <Fact name="Polygons">{figure(bake.polygons)}</Fact>
      <Fact name="Links">{figure(links.length)}</Fact>
      <Fact name="Whole bake">{duration(bake.milliseconds)}</Fact>
      {rebake && <Fact name="Last edit">{`${counted(rebake.jobs, "tile")} in ${duration(rebake.milliseconds)}`}</Fact>}
      {rebake && rebake.tiles.length > 0 && (
        <div class="chips">
          <p>Changed</p>
          {rebake.tiles.slice(0, LISTED.tiles).map(({ x, y }) => (
            <span key={`${x} ${y}`}>{`${x}, ${y}`}</span>
          ))}
        </div>
      )}
    </Section>
  );
}

function IslandList({ session, level }: Props & { level: Level }) {
  const { islands, cut } = session.state;
  const largest = islands.reduce((most, { surface }) => Math.max(most, surface), 0);
  const listed = [...islands.entries()]
    .filter(([rank, { surface }]) => rank === 0 || surface * level.metresPerUnit ** 2 >= LEAST_SURFACE)
    .slice(0, LISTED.islands);
  const visit = ({ bounds }: Island) => {
    if (!session.open) return;
    const { frame } = session.open;
    if (cut !== null && cut < bounds[0][frame.up]) {
      session.store.set({ cut: bounds[1][frame.up] + session.state.agent.height / level.metresPerUnit });
    }
    session.stage.camera.fit(boxOnStage(bounds, frame).expandByScalar(2));
    session.stage.redraw();
  };
  return (
    <Section title="Islands" aside={figure(islands.length)}>
      {listed.map(([rank, island]) => (
        <button class="island" key={rank} title="Go there" onClick={() => visit(island)}>
          <Swatch colour={islandColour(rank)} />
          <span>{rank === 0 ? "Main" : island.isReached ? "Linked" : "Cut off"}</span>
          <span class="bar">
            <i style={{ width: `${100 * Math.sqrt(island.surface / largest)}%`, background: islandColour(rank) }} />
          </span>
          <span>{figure(island.surface * level.metresPerUnit ** 2, 2)} m²</span>
        </button>
      ))}
      {islands.length > listed.length && (
        <p class="hint">And {counted(islands.length - listed.length, "lesser island")}.</p>
      )}
    </Section>
  );
}

export function Inspector({ session }: Props) {
  const { level, islands } = session.state;
  return (
    <aside class="right">
      {level && <ToolPanel session={session} level={level} />}
      <BakePanel session={session} />
      {level && islands.length > 0 && <IslandList session={session} level={level} />}
    </aside>
  );
}
