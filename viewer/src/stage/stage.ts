// The scene, its light and its drawing. A frame is drawn only when something has changed.

import {
  Box3,
  DirectionalLight,
  Group,
  HemisphereLight,
  Raycaster,
  Scene,
  Sphere,
  Vector2,
  Vector3,
  WebGLRenderer,
} from "three";
import type { LevelMesh, Ray, Vec3 } from "../model.ts";
import { BoxesView } from "./boxes.ts";
import { Camera } from "./camera.ts";
import { Figures } from "./figures.ts";
import type { Frame } from "./frame.ts";
import { BvhView, LevelView } from "./level.ts";
import { Marks } from "./marks.ts";
import { cutPlane, empty } from "./materials.ts";
import { NavmeshView } from "./navmesh.ts";

const TOWARDS_SUN = new Vector3(0.55, 1, 0.65).normalize();
const SHADOW_PIXELS = 2048;

export interface Pointer {
  clientX: number;
  clientY: number;
}

export class Stage {
  readonly camera = new Camera();
  readonly level = new LevelView();
  readonly bvh = new BvhView();
  readonly navmesh = new NavmeshView();
  readonly boxes = new BoxesView();
  readonly figures = new Figures();
  readonly links = new Marks();
  readonly marks = new Marks();
  /** Each runs before a frame is drawn, and says whether it needs another. */
  readonly beforeDraw: (() => boolean)[] = [() => this.navmesh.prepare()];

  private readonly renderer = new WebGLRenderer({ antialias: true, alpha: true });
  private readonly scene = new Scene();
  private readonly levelSpace = Object.assign(new Group(), { matrixAutoUpdate: false });
  private readonly sun = new DirectionalLight("#fff1dc", 2.45);
  private isDue = false;

  constructor() {
    this.renderer.localClippingEnabled = true;
    Object.assign(this.renderer.shadowMap, { enabled: true, autoUpdate: false });
    this.sun.castShadow = true;
    this.sun.shadow.mapSize.setScalar(SHADOW_PIXELS);
    const fill = new DirectionalLight("#c4d4ff", 0.55);
    fill.position.set(-1, 0.1, 0.2);
    this.levelSpace.add(this.level, this.bvh, this.navmesh);
    this.scene.add(new HemisphereLight("#dfe8ff", "#4a4650", 1.0), fill, this.sun, this.sun.target);
    this.scene.add(this.levelSpace, this.boxes, this.figures, this.links, this.marks);
    new ResizeObserver(() => this.resize()).observe(this.canvas);
    this.canvas.addEventListener("webglcontextrestored", () => this.relight());
  }

  get canvas(): HTMLCanvasElement {
    return this.renderer.domElement;
  }

  showLevel(meshes: LevelMesh[], frame: Frame): void {
    this.levelSpace.matrix.copy(frame.toStageMatrix);
    this.levelSpace.matrixWorldNeedsUpdate = true;
    this.level.show(meshes);
    this.navmesh.reset();
    for (const group of [this.bvh, this.links, this.marks]) empty(group);

    const { center, radius } = boxOnStage(frame.info.bounds, frame).getBoundingSphere(new Sphere());
    const reach = radius + 3;
    this.camera.reach = 2 * reach;
    this.sun.target.position.copy(center);
    this.sun.position.copy(center).addScaledVector(TOWARDS_SUN, reach);
    const { shadow } = this.sun;
    Object.assign(shadow.camera, { left: -reach, right: reach, bottom: -reach, top: reach, near: 0, far: 2 * reach });
    shadow.camera.updateProjectionMatrix();
    shadow.bias = -4 / SHADOW_PIXELS;
    this.relight();
  }

  /** Shows a box from above one of its corners. */
  overlook(box: Box3): void {
    this.resize();
    this.camera.rotation.set(-0.75, -0.5, 0);
    this.camera.fit(box);
  }

  redraw(): void {
    if (!this.isDue) requestAnimationFrame(() => this.draw());
    this.isDue = true;
  }

  /** Draws the shadows again too. */
  relight(): void {
    this.renderer.shadowMap.needsUpdate = true;
    this.redraw();
  }

  /** The ray under the pointer, or through the middle of the view. */
  aim(pointer?: Pointer): Raycaster {
    const { left, top, width, height } = this.canvas.getBoundingClientRect();
    const at = pointer && new Vector2((pointer.clientX - left) / width, (top - pointer.clientY) / height);
    const raycaster = new Raycaster();
    this.camera.prepare();
    raycaster.setFromCamera(at?.multiplyScalar(2).add({ x: -1, y: 1 }) ?? new Vector2(), this.camera);
    return raycaster;
  }

  /** The part of that ray which is not cut away, in the level's space. */
  levelRay(frame: Frame, pointer?: Pointer): Ray | null {
    const { ray } = this.aim(pointer);
    const toCut = ray.distanceToPlane(cutPlane) ?? Infinity;
    const { far } = this.camera;
    const [from, to] = cutPlane.distanceToPoint(ray.origin) < 0 ? [toCut, far] : [0, Math.min(toCut, far)];
    if (from >= to) return null;
    const direction = new Vector3(...frame.vectorToLevel(ray.direction)).normalize().toArray();
    const length = (to - from) / frame.info.metresPerUnit;
    return { origin: frame.toLevel(ray.at(from, new Vector3())), direction, length };
  }

  /** Where a point of the stage is in the window. */
  project(point: Vector3): Pointer {
    const { left, top, width, height } = this.canvas.getBoundingClientRect();
    this.camera.prepare();
    const { x, y } = point.clone().project(this.camera);
    return { clientX: left + ((1 + x) * width) / 2, clientY: top + ((1 - y) * height) / 2 };
  }

  private resize(): void {
    const { clientWidth, clientHeight } = this.canvas;
    if (clientWidth === 0 || clientHeight === 0) return;
    this.renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
    this.renderer.setSize(clientWidth, clientHeight, false);
    this.camera.aspect = clientWidth / clientHeight;
    this.redraw();
  }

  private draw(): void {
    const goesOn = this.beforeDraw.map((prepare) => prepare()).includes(true);
    this.isDue = false;
    this.camera.prepare();
    this.renderer.render(this.scene, this.camera);
    if (goesOn) this.redraw();
  }
}

export function boxOnStage(bounds: [Vec3, Vec3], frame: Frame): Box3 {
  return new Box3().setFromPoints(bounds.map((corner) => frame.toStage(corner)));
}
