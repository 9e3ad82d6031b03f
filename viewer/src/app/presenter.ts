// Makes the stage show the state.

import type { Finding, LinkCurve, Vec3 } from "../model.ts";
import type { Frame } from "../stage/frame.ts";
import { arrowhead, type Marks } from "../stage/marks.ts";
import { cutPlane, empty, gridWidth } from "../stage/materials.ts";
import { COLOURS } from "../stage/palette.ts";
import type { Session } from "./session.ts";
import type { State } from "./state.ts";

/** Higher than any level, in metres. */
const NO_CUT = 1e12;

const onStage = (points: Vec3[], frame: Frame) => points.map((point) => frame.toStage(point));

function markLinks(marks: Marks, links: LinkCurve[], frame: Frame): void {
  for (const [colour, group] of Map.groupBy(links, ({ kind, joined }) => COLOURS[joined ? kind : "bad"])) {
    const curves = group.map(({ points }) => onStage(points, frame));
    const heads = curves.filter((_, index) => group[index]!.oneWay).map(arrowhead);
    const isOwn = group[0]!.kind === "own";
    marks.lines([...curves, ...heads], colour, isOwn ? "bold" : "thin");
    if (isOwn)
      marks.dots(
        curves.flatMap((curve) => [curve[0]!, curve.at(-1)!]),
        colour,
        11,
      );
  }
}

function markFinding(marks: Marks, { isWalkable, points, triangle }: Finding, frame: Frame): void {
  const colour = isWalkable ? COLOURS.good : COLOURS.bad;
  if (triangle && !isWalkable) marks.triangle(onStage(triangle, frame), colour);
  marks.lines([onStage(points, frame)], colour, "bold");
  marks.dots(onStage(points, frame), colour, 12);
}

function markTools(marks: Marks, state: State, frame: Frame): void {
  const { path, pathEnds, finding, spot, linkStart, target, tool, items, selected } = state;
  const dot = (point: Vec3 | null | undefined, colour: string) =>
    point && marks.dots([frame.toStage(point)], colour, 17);
  if (path) marks.lines([onStage(path.points, frame)], COLOURS.path, "bold");
  if (path) marks.dots(onStage(path.corners, frame), COLOURS.path, 8);
  if (path?.finding) markFinding(marks, path.finding, frame);
  for (const end of pathEnds) dot(end, COLOURS.path);
  if (tool === "why" && finding) markFinding(marks, finding, frame);
  if (tool === "why") dot(spot, finding ? COLOURS[finding.isWalkable ? "good" : "bad"] : COLOURS.selection);
  dot(linkStart, COLOURS.own);
  dot(target, COLOURS.resting);
  const link = items.find(({ id }) => id === selected);
  if (link?.kind === "link") for (const end of [link.start, link.end]) dot(end, COLOURS.selection);
}

export function present(session: Session): void {
  const { store, stage } = session;
  const follow = (keys: (keyof State)[], show: (state: State, frame: Frame) => void) =>
    store.watch(["level", ...keys], () => {
      if (session.open) show(store.state, session.open.frame);
      stage.redraw();
    });

  follow(["layers"], ({ layers }, { info }) => {
    for (const layer of ["level", "navmesh", "links", "bvh"] as const) stage[layer].visible = layers[layer];
    stage.level.showBackFaces(layers.backFaces);
    stage.navmesh.setColouring(layers);
    stage.navmesh.showSeams(!layers.tiles);
    gridWidth.value = layers.tiles ? info.tileWidth * info.metresPerUnit : 0;
    stage.relight();
  });
  follow(["cut", "items", "selected"], ({ cut, items, selected }, frame) => {
    cutPlane.constant = cut === null ? NO_CUT : frame.heightToStage(cut);
    stage.boxes.show(
      items.filter((item) => item.kind !== "link"),
      selected,
      frame,
    );
    stage.relight();
  });
  follow(["agent"], ({ agent }) => stage.figures.setSize(agent));
  follow(["links"], ({ links }, frame) => {
    empty(stage.links);
    markLinks(stage.links, links, frame);
  });
  follow(
    ["path", "pathEnds", "finding", "spot", "linkStart", "target", "tool", "items", "selected"],
    (state, frame) => {
      empty(stage.marks);
      markTools(stage.marks, state, frame);
    },
  );
}
