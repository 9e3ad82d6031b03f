// What a click or a drag in the view does, for each tool.

import { MathUtils, Plane, Vector3 } from "three";
import type { Box, Item, Vec3 } from "../model.ts";
import type { Pointer } from "../stage/stage.ts";
import { latestOnly } from "./questions.ts";
import type { Open, Session } from "./session.ts";
import type { Tool } from "./state.ts";

/** In metres. */
const SIZES: Record<Box["kind"], Vec3> = { crate: [1.5, 1.5, 1.5], door: [3, 2.6, 0.3], volume: [5, 2, 5] };
/** A dragged box follows ground that is this many metres higher or lower. */
const FOLLOW = { above: 1, below: 6 };
const FOLLOW_DISTANCE = 12;
const HANDLE_PIXELS = 12;

export type Drag = (pointer: Pointer) => void;

export class Tools {
  private readonly session: Session;

  constructor(session: Session) {
    this.session = session;
  }

  choose(tool: Tool): void {
    if (tool !== "walk") this.placeCapsule(null);
    this.session.store.set({ tool, linkStart: null, selected: null, clickSpawns: this.session.state.walkers === 0 });
  }

  /** Takes back what the tool has begun. */
  escape(): void {
    const { store, state } = this.session;
    this.placeCapsule(null);
    store.set({ linkStart: null, selected: null, spot: null, ...(state.tool === "path" && { pathEnds: [] }) });
  }

  /** The point of the level that is under the pointer, or in the middle of the view. To stand, a wall gives its foot. */
  async pick({ engine, frame }: Open, pointer?: Pointer, toStand = false): Promise<Vec3 | null> {
    const ray = this.session.stage.levelRay(frame, pointer);
    return ray && engine.ask("pick", { ...ray, toStand, backFaces: this.session.state.layers.backFaces });
  }

  click(pointer: Pointer): void {
    void this.session.attempt("That click failed", async (open) => {
      const hit = await this.pick(open, pointer, this.session.state.tool !== "why");
      if (hit) await this.use(hit);
      else this.session.store.set({ selected: null });
    });
  }

  /** Takes hold of what is under the pointer, if the tool can move it. */
  grab(pointer: Pointer): Drag | null {
    const handle = this.handleAt(pointer);
    if (handle) this.session.store.set({ selected: handle.id });
    return handle && latestOnly(handle.drag);
  }

  handleAt(pointer: Pointer): { id: number | null; drag: (pointer: Pointer) => Promise<unknown> } | null {
    const { session } = this;
    const { state, stage, open } = session;
    if (!open || ["why", "crowd", "walk"].includes(state.tool) || state.linkStart) return null;
    const isAt = (point: Vec3) => {
      const { clientX, clientY } = stage.project(open.frame.toStage(point));
      return Math.hypot(clientX - pointer.clientX, clientY - pointer.clientY) < HANDLE_PIXELS;
    };
    const overGround = (move: (position: Vec3) => unknown) => (to: Pointer) =>
      session.attempt("It was not moved", (open) => this.pick(open, to, true).then((hit) => hit && move(hit)));

    const end = state.pathEnds.findIndex(isAt);
    if (end >= 0 && state.tool !== "link") {
      return { id: null, drag: overGround((to) => session.store.set({ pathEnds: state.pathEnds.with(end, to) })) };
    }
    if (state.tool === "path") return null;
    for (const link of state.items.filter((item) => item.kind === "link")) {
      const side = (["start", "end"] as const).find((side) => isAt(link[side]));
      if (side) return { id: link.id, drag: overGround((to) => session.put({ ...link, [side]: to })) };
    }
    const found = stage.boxes.pick(stage.aim(pointer));
    if (!found || (state.tool !== "move" && state.tool !== found.box.kind)) return null;
    return { id: found.box.id, drag: this.slide(found.box, found.point) };
  }

  turnSelected(degrees: number): void {
    const box = this.selected();
    if (box && box.kind !== "link")
      void this.session.put({ ...box, turnDegrees: (box.turnDegrees + degrees + 360) % 360 });
  }

  private selected(): Item | undefined {
    const { items, selected } = this.session.state;
    return items.find(({ id }) => id === selected);
  }

  /** A box keeps to the level of the point where it was taken, so that it goes through a gate and not over it. */
  private slide({ id, foot }: Box, grip: Vector3): (pointer: Pointer) => Promise<unknown> {
    const plane = new Plane(new Vector3(0, 1, 0), -grip.y);
    return (pointer) =>
      this.session.attempt("It was not moved", async ({ engine, frame }) => {
        const [box, to] = [this.selected(), this.session.stage.aim(pointer).ray.intersectPlane(plane, new Vector3())];
        if (!to || box?.id !== id || box.kind === "link") return;
        const position = frame.toLevel(
          to.sub(grip).clampLength(0, this.session.stage.camera.reach).add(frame.toStage(foot)),
        );
        position[frame.up] = box.foot[frame.up];
        const [above, below] = [FOLLOW.above / frame.info.metresPerUnit, FOLLOW.below / frame.info.metresPerUnit];
        await this.session.put({ ...box, foot: (await engine.ask("ground", { position, above, below })) ?? position });
      });
  }

  private async use(position: Vec3): Promise<unknown> {
    const { session } = this;
    const { store, state } = session;
    const id = Math.max(0, ...state.items.map((item) => item.id)) + 1;
    switch (state.tool) {
      case "move":
        return store.set({ selected: null });
      case "path":
        return store.set({
          path: null,
          pathEnds: state.pathEnds.length === 1 ? [...state.pathEnds, position] : [position],
        });
      case "why":
        return store.set({ spot: position, finding: null });
      case "crate":
      case "door":
      case "volume": {
        const quarters = Math.round(MathUtils.radToDeg(session.stage.camera.rotation.y) / 90);
        const [turnDegrees, area] = [MathUtils.euclideanModulo(90 * quarters, 360), state.tool === "volume" ? 1 : 0];
        return session.put({ id, kind: state.tool, foot: position, size: SIZES[state.tool], turnDegrees, area });
      }
      case "link":
        store.set({ linkStart: state.linkStart ? null : position, selected: null });
        return (
          state.linkStart && session.put({ id, kind: "link", start: state.linkStart, end: position, oneWay: false })
        );
      case "crowd":
        if (!state.clickSpawns) return session.sendCrowd(position);
        store.set({ clickSpawns: false });
        return session.spawn(state.batch, position, 1 + 3 * state.agent.radius * Math.sqrt(state.batch));
      case "walk":
        session.stage.camera.distance = Math.min(session.stage.camera.distance, FOLLOW_DISTANCE);
        return this.placeCapsule(position);
    }
  }

  private placeCapsule(feet: Vec3 | null): void {
    const { open } = this.session;
    open?.engine.tell({ kind: "placeCapsule", feet, level: open.frame.info });
  }
}
