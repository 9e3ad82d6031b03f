// Crates, doors and area volumes, on the stage.

import {
  BoxGeometry,
  EdgesGeometry,
  Group,
  LineBasicMaterial,
  LineSegments,
  Mesh,
  MeshBasicMaterial,
  MeshLambertMaterial,
  type Raycaster,
  type Vector3,
} from "three";
import type { Box } from "../model.ts";
import type { Frame } from "./frame.ts";
import { cached, cutPlane, empty, ORDER } from "./materials.ts";
import { areaColour, COLOURS } from "./palette.ts";

const CUBE = new BoxGeometry(2, 2, 2);
const EDGES = new EdgesGeometry(CUBE);
const solid = cached((color) => new MeshLambertMaterial({ color, transparent: true }));
const glass = cached((color) => new MeshBasicMaterial({ color, transparent: true, opacity: 0.12, depthWrite: false }));
const outline = cached((color) => new LineBasicMaterial({ color, transparent: true }));

export class BoxesView extends Group {
  show(boxes: Box[], selected: number | null, frame: Frame): void {
    empty(this);
    for (const box of boxes) {
      if (cutPlane.distanceToPoint(frame.toStage(box.foot)) < 0) continue;
      const isVolume = box.kind === "volume";
      const colour = box.kind === "volume" ? areaColour(box.area) : COLOURS[box.kind];
      const mesh = new Mesh(CUBE, (isVolume ? glass : solid)(colour));
      const edgeColour = box.id === selected ? COLOURS.selection : isVolume ? colour : "#2a1c12";
      const edges = Object.assign(new LineSegments(EDGES, outline(edgeColour)), { renderOrder: ORDER.volumes });
      mesh.applyMatrix4(frame.pose(box).premultiply(frame.toStageMatrix));
      mesh.castShadow = !isVolume;
      mesh.renderOrder = isVolume ? ORDER.volumes : ORDER.figures;
      mesh.userData = box;
      this.add(mesh.add(edges));
    }
    this.updateMatrixWorld();
  }

  /** A crate inside a volume can still be taken. */
  pick(raycaster: Raycaster): { box: Box; point: Vector3 } | undefined {
    const hits = raycaster.intersectObjects(this.children, false);
    const found = hits.map(({ object, point }) => ({ box: object.userData as Box, point }));
    return found.find(({ box }) => box.kind !== "volume") ?? found[0];
  }
}
