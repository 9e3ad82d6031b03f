// The walkers and the capsule, on the stage.

import {
  CapsuleGeometry,
  CircleGeometry,
  Color,
  Group,
  InstancedMesh,
  Matrix4,
  Mesh,
  MeshBasicMaterial,
  MeshLambertMaterial,
  Vector3,
} from "three";
import { type Agent, type CapsuleState, MAX_WALKERS, WALKER_STATES, WALKER_STRIDE } from "../model.ts";
import type { Frame } from "./frame.ts";
import { ORDER, withEffects } from "./materials.ts";
import { COLOURS } from "./palette.ts";

const STATE_COLOURS = WALKER_STATES.map((state) => new Color(COLOURS[state]));

function body({ radius, height }: Agent, detail: number): CapsuleGeometry {
  const drawn = Math.min(Math.max(radius, height / 40), height / 2);
  return new CapsuleGeometry(drawn, height - 2 * drawn, detail, 4 * detail).translate(0, height / 2, 0);
}

export class Figures extends Group {
  private readonly walkers = new InstancedMesh(
    undefined,
    new MeshLambertMaterial({ emissive: "#404040", transparent: true }),
    MAX_WALKERS,
  );
  /** True shadows would have the whole level drawn again in every frame. */
  private readonly shadows = new InstancedMesh(
    undefined,
    withEffects(new MeshBasicMaterial({ color: 0, transparent: true, opacity: 0.28, depthWrite: false }), {
      lead: 0.3,
    }),
    MAX_WALKERS,
  );
  private readonly capsule = new Mesh(
    undefined,
    new MeshLambertMaterial({ color: COLOURS.capsule, transparent: true }),
  );

  constructor() {
    super();
    this.shadows.instanceMatrix = this.walkers.instanceMatrix;
    this.walkers.setColorAt(0, new Color());
    this.walkers.count = this.shadows.count = 0;
    this.capsule.visible = false;
    for (const mesh of [this.shadows, this.walkers, this.capsule]) {
      this.add(Object.assign(mesh, { frustumCulled: false, renderOrder: ORDER.figures }));
    }
    this.shadows.renderOrder = ORDER.outlines;
  }

  /** The agent is in metres. */
  setSize(agent: Agent): void {
    for (const { geometry, material } of [this.shadows, this.walkers, this.capsule]) {
      geometry.dispose();
      // Until there was a geometry, the shader knew of no normals.
      material.needsUpdate = true;
    }
    this.walkers.geometry = body(agent, 3);
    this.capsule.geometry = body(agent, 8);
    this.shadows.geometry = new CircleGeometry(1.3 * agent.radius, 16).rotateX(-Math.PI / 2);
  }

  /** Leaves out the walkers whose floor is above `cut`. */
  show(walkers: Float32Array, capsule: CapsuleState | null, frame: Frame, cut: number): void {
    const [feet, pose] = [new Vector3(), new Matrix4()];
    let count = 0;
    for (let at = 0; at < walkers.length; at += WALKER_STRIDE) {
      if (feet.fromArray(walkers, at).applyMatrix4(frame.toStageMatrix).y > cut) continue;
      this.walkers.setMatrixAt(count, pose.setPosition(feet));
      this.walkers.setColorAt(count++, STATE_COLOURS[walkers[at + 3]!]!);
    }
    this.walkers.count = this.shadows.count = count;
    this.walkers.instanceMatrix.needsUpdate = this.walkers.instanceColor!.needsUpdate = true;
    this.capsule.visible = capsule !== null;
    if (capsule) this.capsule.position.copy(frame.toStage(capsule.feet));
  }
}
