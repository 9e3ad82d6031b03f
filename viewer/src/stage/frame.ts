// Between a level's own space and the stage's, which is in metres with Y up, and has the level near its origin.

import { MathUtils, Matrix4, Vector3 } from "three";
import type { Box, LevelInfo, Vec3 } from "../model.ts";

/** A volume reaches this share of its height into the ground, so that it holds a slope. */
const VOLUME_DEPTH = 0.25;

export class Frame {
  /** The index of the level's up axis. */
  readonly up: 1 | 2;
  readonly toStageMatrix: Matrix4;
  readonly info: LevelInfo;
  private readonly toLevelMatrix: Matrix4;
  private readonly upright: Matrix4;

  constructor(info: LevelInfo) {
    this.info = info;
    this.up = info.up === "z" ? 2 : 1;
    const turn = info.up === "z" ? new Matrix4(1, 0, 0, 0, 0, 0, -1, 0, 0, 1, 0, 0, 0, 0, 0, 1) : new Matrix4();
    this.upright = turn.scale(new Vector3().setScalar(1 / info.metresPerUnit));
    // Whole tiles, so that the grid's lines lie at multiples of their width on the stage too.
    const [low, high] = info.bounds;
    const middle = new Vector3(...low).lerp(new Vector3(...high), 0.5);
    middle.divideScalar(info.tileWidth).round().multiplyScalar(info.tileWidth);
    this.toLevelMatrix = this.upright.clone().setPosition(middle);
    this.toStageMatrix = this.toLevelMatrix.clone().invert();
  }

  toStage(position: Vec3): Vector3 {
    return new Vector3(...position).applyMatrix4(this.toStageMatrix);
  }

  toLevel(position: Vector3): Vec3 {
    return position.clone().applyMatrix4(this.toLevelMatrix).toArray();
  }

  vectorToLevel(vector: Vector3): Vec3 {
    return vector.clone().applyMatrix4(this.upright).toArray();
  }

  heightToStage(height: number): number {
    return this.toStage([0, height, height]).y;
  }

  /** Takes a cube from -1 to 1 to the box, in the level's space. */
  pose({ kind, foot, size, turnDegrees }: Box): Matrix4 {
    return this.upright
      .clone()
      .setPosition(...foot)
      .multiply(new Matrix4().makeRotationY(MathUtils.degToRad(turnDegrees)))
      .scale(new Vector3(...size).multiplyScalar(0.5))
      .multiply(new Matrix4().makeTranslation(0, kind === "volume" ? 1 - 2 * VOLUME_DEPTH : 1, 0));
  }

  /** The same, as the rows of a uf_transform. */
  rows(box: Box): number[] {
    return this.pose(box).transpose().elements.slice(0, 12);
  }
}
