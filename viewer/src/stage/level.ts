// The level's own triangles, and the boxes of its BVH. Both are in the level's space.

import {
  BackSide,
  BufferAttribute,
  BufferGeometry,
  Color,
  DoubleSide,
  FrontSide,
  Group,
  InstancedMesh,
  LineBasicMaterial,
  LineSegments,
  Matrix4,
  MeshBasicMaterial,
  MeshLambertMaterial,
} from "three";
import type { BvhBoxes, LevelMesh } from "../model.ts";
import { empty, ORDER, withEffects } from "./materials.ts";
import { COLOURS } from "./palette.ts";

const BOX_EDGES = [0, 1, 2, 3, 4, 5, 6, 7, 0, 2, 1, 3, 4, 6, 5, 7, 0, 4, 1, 5, 2, 6, 3, 7];

export class LevelView extends Group {
  private readonly front = withEffects(
    new MeshLambertMaterial({ color: COLOURS.level, flatShading: true, clipShadows: true }),
    { grid: 0.25 },
  );
  /** One flat colour, so that a solid which is cut open looks capped. Where a front lies in its plane, that wins. */
  private readonly back = withEffects(
    new MeshBasicMaterial({
      color: COLOURS.backFace,
      side: BackSide,
      polygonOffset: true,
      polygonOffsetFactor: 1,
      polygonOffsetUnits: 8,
    }),
    {},
  );

  show(meshes: LevelMesh[]): void {
    empty(this);
    for (const { positions, indices, transforms } of meshes) {
      const position = new BufferAttribute(positions, 3);
      const poses = Array.from({ length: transforms.length / 12 }, (_, index) =>
        new Matrix4().fromArray([...transforms.subarray(12 * index, 12 * index + 12), 0, 0, 0, 1]).transpose(),
      );
      // A mirrored object still faces outwards.
      for (const [isMirrored, group] of Map.groupBy(poses, (pose) => pose.determinant() < 0)) {
        const geometry = new BufferGeometry().setAttribute("position", position);
        geometry.setIndex(new BufferAttribute(isMirrored ? indices.toReversed() : indices, 1));
        const fronts = new InstancedMesh(geometry, this.front, group.length);
        group.forEach((pose, index) => fronts.setMatrixAt(index, pose));
        fronts.computeBoundingSphere();
        const backs = Object.assign(fronts.clone(), { material: this.back });
        this.add(backs, Object.assign(fronts, { castShadow: true, receiveShadow: true }));
      }
    }
  }

  showBackFaces(shows: boolean): void {
    this.back.visible = shows;
    this.front.shadowSide = shows ? DoubleSide : FrontSide;
  }
}

export class BvhView extends Group {
  /** The boxes also show faintly through the level. */
  private readonly materials = [true, false].map((depthTest) =>
    withEffects(
      new LineBasicMaterial({
        vertexColors: true,
        transparent: true,
        opacity: depthTest ? 0.8 : 0.22,
        depthTest,
        depthWrite: false,
      }),
      { lead: 0.1 },
    ),
  );

  show({ corners, areLeaves }: BvhBoxes): void {
    empty(this);
    const [node, leaf] = [new Color(COLOURS.bvhNode), new Color(COLOURS.bvhLeaf)];
    const colours = new Float32Array(corners.length);
    const indices = new Uint32Array(areLeaves.length * BOX_EDGES.length);
    areLeaves.forEach((isLeaf, box) => {
      for (let corner = 8 * box; corner < 8 * box + 8; corner++) (isLeaf ? leaf : node).toArray(colours, 3 * corner);
      BOX_EDGES.forEach((corner, index) => (indices[box * BOX_EDGES.length + index] = 8 * box + corner));
    });
    const geometry = new BufferGeometry().setIndex(new BufferAttribute(indices, 1));
    geometry.setAttribute("position", new BufferAttribute(corners, 3));
    geometry.setAttribute("color", new BufferAttribute(colours, 3));
    for (const material of this.materials) {
      this.add(Object.assign(new LineSegments(geometry, material), { renderOrder: ORDER.marks }));
    }
  }
}
