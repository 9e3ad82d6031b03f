// One camera for orbiting and flying: an eye that looks at a pivot some way ahead.

import { type Box3, MathUtils, PerspectiveCamera, Vector3 } from "three";

const RADIANS_PER_PIXEL = 0.005;
const MAX_PITCH = Math.PI / 2 - 0.01;
/** In metres. Zooming further pushes the pivot on. */
const MIN_DISTANCE = 1.5;
/** The share of the view that a fitted box takes. The tools and the legend float over the rest. */
const FILL = { width: 0.96, height: 0.88 };

export class Camera extends PerspectiveCamera {
  distance = 10;
  /** The size of the level, which sets the depth range. */
  reach = 100;

  constructor() {
    super(40);
    this.rotation.order = "YXZ";
  }

  get forward(): Vector3 {
    return new Vector3(0, 0, -1).applyEuler(this.rotation);
  }

  get focusPoint(): Vector3 {
    return this.position.clone().addScaledVector(this.forward, this.distance);
  }

  centreOn(pivot: Vector3, distance = this.distance): void {
    this.distance = distance;
    this.position.copy(pivot).addScaledVector(this.forward, -distance);
  }

  /** Goes as near to a box as it can with all its corners in view. */
  fit({ min, max }: Box3): void {
    const toView = this.quaternion.clone().invert();
    const corners = Array.from({ length: 8 }, (_, bits) =>
      new Vector3((bits & 1 ? max : min).x, (bits & 2 ? max : min).y, (bits & 4 ? max : min).z).applyQuaternion(toView),
    );
    // Two opposite sides of the view each touch a corner, and the eye is where they meet.
    const meet = (axis: "x" | "y", slope: number) => {
      const reach = (side: number) => Math.max(...corners.map((corner) => side * corner[axis] + slope * corner.z));
      return { across: (reach(1) - reach(-1)) / 2, back: (reach(1) + reach(-1)) / (2 * slope) };
    };
    const slope = Math.tan(MathUtils.degToRad(this.fov / 2));
    const [x, y] = [meet("x", FILL.width * slope * this.aspect), meet("y", FILL.height * slope)];
    this.position.set(x.across, y.across, Math.max(x.back, y.back)).applyQuaternion(this.quaternion);
    this.distance = Math.max(MIN_DISTANCE, min.clone().lerp(max, 0.5).sub(this.position).dot(this.forward));
  }

  look(right: number, down: number): void {
    this.rotation.y -= right * RADIANS_PER_PIXEL;
    this.rotation.x = MathUtils.clamp(this.rotation.x - down * RADIANS_PER_PIXEL, -MAX_PITCH, MAX_PITCH);
  }

  orbit(right: number, down: number): void {
    const pivot = this.focusPoint;
    this.look(right, down);
    this.centreOn(pivot);
  }

  /** By shares of the view's height. */
  pan(right: number, down: number): void {
    const height = 2 * this.distance * Math.tan(MathUtils.degToRad(this.fov / 2));
    this.translateX(-right * height).translateY(down * height);
  }

  /** Keeps what lies in `direction` where it is on the screen. */
  dolly(factor: number, direction: Vector3): void {
    const wanted = Math.min(this.distance * factor, 20 * this.reach);
    this.position.addScaledVector(direction, (this.distance - wanted) / direction.dot(this.forward));
    this.distance = Math.max(wanted, MIN_DISTANCE);
  }

  /** `wish` is to the right, up and back. */
  fly(wish: Vector3, seconds: number): void {
    const step = wish.clone().multiplyScalar(seconds * Math.max(5, 0.4 * this.distance));
    this.translateX(step.x).translateZ(step.z).position.y += step.y;
  }

  prepare(): void {
    this.near = Math.max(0.05, Math.min(this.distance, this.reach) / 300);
    this.far = this.position.length() + 2 * this.reach + 100;
    this.updateProjectionMatrix();
    this.updateMatrixWorld();
  }
}
