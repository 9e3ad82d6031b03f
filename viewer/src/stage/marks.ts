// Lines and dots that keep their size on the screen: paths, links and findings.

import {
  BufferGeometry,
  CanvasTexture,
  DoubleSide,
  Group,
  Mesh,
  MeshBasicMaterial,
  type Object3D,
  Points,
  PointsMaterial,
  SRGBColorSpace,
  Vector3,
} from "three";
import { LineMaterial } from "three/addons/lines/LineMaterial.js";
import { LineSegments2 } from "three/addons/lines/LineSegments2.js";
import { LineSegmentsGeometry } from "three/addons/lines/LineSegmentsGeometry.js";
import { cached, cutPlane, ORDER } from "./materials.ts";

/** Lines lie this many metres over the ground. */
const LIFT = new Vector3(0, 0.12, 0);
const onTop = { transparent: true, depthTest: false, depthWrite: false };

function dotTexture(): CanvasTexture {
  const canvas = Object.assign(document.createElement("canvas"), { width: 64, height: 64 });
  const pen = Object.assign(canvas.getContext("2d")!, { fillStyle: "#fff", strokeStyle: "#111", lineWidth: 10 });
  pen.arc(32, 32, 25, 0, 2 * Math.PI);
  pen.fill();
  pen.stroke();
  return Object.assign(new CanvasTexture(canvas), { colorSpace: SRGBColorSpace });
}

const DOT = dotTexture();
const dotMaterial = cached((key) => {
  const [color, size] = key.split(" ") as [string, string];
  return new PointsMaterial({ color, size: Number(size), sizeAttenuation: false, map: DOT, ...onTop });
});
const boldLine = cached((color) => new LineMaterial({ color, linewidth: 3.5, transparent: true }));
const hiddenLine = cached((color) => new LineMaterial({ color, linewidth: 2, opacity: 0.4, ...onTop }));
const thinLine = cached(
  (color) => new LineMaterial({ color, linewidth: 1.5, transparent: true, clippingPlanes: [cutPlane] }),
);
const faceMaterial = cached((color) => new MeshBasicMaterial({ color, opacity: 0.2, side: DoubleSide, ...onTop }));

export class Marks extends Group {
  /** Bold lines also show faintly through what hides them. */
  lines(lines: Vector3[][], colour: string, weight: "bold" | "thin"): void {
    const ends = lines.flatMap((points) => points.slice(1).flatMap((point, before) => [points[before]!, point]));
    if (ends.length === 0) return;
    const geometry = new LineSegmentsGeometry().setPositions(ends.flatMap((end) => end.clone().add(LIFT).toArray()));
    const materials = weight === "bold" ? [hiddenLine, boldLine] : [thinLine];
    for (const material of materials) this.put(new LineSegments2(geometry, material(colour)), 0);
  }

  dots(points: Vector3[], colour: string, pixels: number): void {
    const geometry = new BufferGeometry().setFromPoints(points.map((point) => point.clone().add(LIFT)));
    if (points.length > 0) this.put(new Points(geometry, dotMaterial(`${colour} ${pixels}`)), pixels);
  }

  triangle(corners: Vector3[], colour: string): void {
    this.put(new Mesh(new BufferGeometry().setFromPoints(corners), faceMaterial(colour)), 0);
    this.lines([[...corners, corners[0]!].map((corner) => corner.clone().sub(LIFT))], colour, "bold");
  }

  private put(object: Object3D, rank: number): void {
    this.add(Object.assign(object, { renderOrder: ORDER.marks + rank }));
  }
}

/** The two strokes of an arrow's head, at the end of a line. */
export function arrowhead(points: Vector3[]): Vector3[] {
  const tip = points.at(-1)!;
  const back = points.at(-2)!.clone().sub(tip).setLength(0.3);
  const run = tip.clone().sub(points[0]!);
  const side = new Vector3(run.z, 0, -run.x).setLength(0.14);
  return [tip.clone().add(back).add(side), tip, tip.clone().add(back).sub(side)];
}
