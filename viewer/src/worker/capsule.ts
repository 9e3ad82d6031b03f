// The character that the keyboard walks.

import { type CapsuleState, type LevelInfo, MOVE_FLAGS, type Vec3 } from "../model.ts";
import type { Library } from "./library.ts";

/** In metres and seconds. */
const GRAVITY = 18;
const JUMP_SPEED = 6.5;
const DEEPEST_FALL = 20;

export interface Steering {
  velocity: Vec3;
  jumps: boolean;
}

export class Capsule {
  state: CapsuleState;
  steering: Steering = { velocity: [0, 0, 0], jumps: false };
  private riseSpeed = 0;
  private readonly home: Vec3;
  private readonly level: LevelInfo;

  constructor(home: Vec3, level: LevelInfo) {
    this.home = home;
    this.level = level;
    this.state = { feet: home, flags: 0 };
  }

  step(library: Library, seconds: number): void {
    const { metresPerUnit, bounds } = this.level;
    const up = this.level.up === "z" ? 2 : 1;
    if (this.steering.jumps && this.state.flags & MOVE_FLAGS.grounded) this.riseSpeed = JUMP_SPEED;
    this.riseSpeed -= GRAVITY * seconds;

    const displacement = this.steering.velocity.map((speed) => speed * seconds) as Vec3;
    displacement[up] = (this.riseSpeed * seconds) / metresPerUnit;
    this.state = library.call("moveCapsule", { ...this.state, displacement, seconds });

    if (this.state.flags & (this.riseSpeed > 0 ? MOVE_FLAGS.ceiling : MOVE_FLAGS.grounded)) this.riseSpeed = 0;
    if (this.state.feet[up] < bounds[0][up] - DEEPEST_FALL / metresPerUnit) {
      this.state = { feet: this.home, flags: 0 };
      this.riseSpeed = 0;
    }
  }
}
