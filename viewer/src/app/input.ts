// The pointer, the keyboard and dropped files.

import { Vector3 } from "three";
import { WALKING_SPEED } from "../model.ts";
import { boxOnStage } from "../stage/stage.ts";
import { latestOnly } from "./questions.ts";
import type { Session } from "./session.ts";
import { TOOLS } from "./state.ts";
import type { Drag, Tools } from "./tools.ts";

/** A press that moves less than this is a click. */
const CLICK_PIXELS = 4;
const SHIFT_FACTOR = 2.5;
/** By the key's place, so that they lie the same on any layout. To the right, up and back. */
const DIRECTIONS = new Map([
  [["KeyW", "ArrowUp"], new Vector3(0, 0, -1)],
  [["KeyS", "ArrowDown"], new Vector3(0, 0, 1)],
  [["KeyA", "ArrowLeft"], new Vector3(-1, 0, 0)],
  [["KeyD", "ArrowRight"], new Vector3(1, 0, 0)],
  [["KeyE"], new Vector3(0, 1, 0)],
  [["KeyQ"], new Vector3(0, -1, 0)],
]);

export function frameLevel({ open, stage }: Session): void {
  if (open) stage.overlook(boxOnStage(open.frame.info.bounds, open.frame));
}

export function listenToPointer(session: Session, tools: Tools): void {
  const { stage } = session;
  const { canvas, camera } = stage;
  let press: { first: PointerEvent; last: PointerEvent; drag: Drag | null; hasMoved: boolean } | null = null;

  // Orbits and zooms are about what is in the middle of the view, however the camera got there.
  const findPivot = latestOnly(() =>
    session.attempt("The view failed", async (open) => {
      const hit = session.state.capsuleFlags === null && (await tools.pick(open));
      if (hit) camera.distance = Math.max(1, open.frame.toStage(hit).distanceTo(camera.position));
    }),
  );

  canvas.tabIndex = 0;
  canvas.oncontextmenu = (event) => event.preventDefault();
  canvas.onpointerdown = (event) => {
    const drag = event.button === 0 && !event.shiftKey ? tools.grab(event) : null;
    press = { first: event, last: event, drag, hasMoved: false };
    canvas.setPointerCapture(event.pointerId);
    findPivot();
  };
  canvas.onpointermove = (event) => {
    if (!press) {
      canvas.style.cursor = tools.handleAt(event) ? "grab" : session.state.tool === "move" ? "" : "crosshair";
      return;
    }
    const { first, last, drag } = press;
    press.hasMoved ||= Math.hypot(event.clientX - first.clientX, event.clientY - first.clientY) >= CLICK_PIXELS;
    if (!press.hasMoved) return;
    press.last = event;
    if (drag) return drag(event);
    const [right, down] = [event.clientX - last.clientX, event.clientY - last.clientY];
    const isFollowing = session.state.capsuleFlags !== null;
    if (first.button === 1 || first.shiftKey) camera.pan(right / canvas.clientHeight, down / canvas.clientHeight);
    else if ((first.button === 2 || session.state.flies) && !isFollowing) camera.look(right, down);
    else camera.orbit(right, down);
    stage.redraw();
  };
  canvas.onpointerup = (event) => {
    if (press && !press.hasMoved && !press.drag && event.button === 0) tools.click(event);
    press = null;
  };
  canvas.onpointercancel = () => (press = null);
  canvas.onwheel = (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    camera.dolly(Math.exp(Math.max(-300, Math.min(pixels, 300)) / 700), stage.aim(event).ray.direction);
    findPivot();
    stage.redraw();
  };
}

export function listenToKeys(session: Session, tools: Tools): void {
  const { stage, store } = session;
  const held = new Set<string>();
  let lastFrame = 0;

  const wish = () => {
    const sum = new Vector3();
    for (const [codes, direction] of DIRECTIONS) if (codes.some((code) => held.has(code))) sum.add(direction);
    return sum.normalize().multiplyScalar(held.has("ShiftLeft") || held.has("ShiftRight") ? SHIFT_FACTOR : 1);
  };
  const steer = () => {
    if (!session.open || store.state.capsuleFlags === null) return;
    const velocity = wish()
      .setY(0)
      .applyAxisAngle(stage.camera.up, stage.camera.rotation.y)
      .multiplyScalar(WALKING_SPEED);
    const { engine, frame } = session.open;
    engine.tell({ kind: "steer", velocity: frame.vectorToLevel(velocity), jumps: held.has("Space") });
  };
  stage.beforeDraw.push(() => {
    const [now, isFlying] = [performance.now(), store.state.capsuleFlags === null && wish().lengthSq() > 0];
    if (isFlying) stage.camera.fly(wish(), Math.min(now - lastFrame, 250) / 1000);
    lastFrame = now;
    steer();
    return isFlying;
  });

  const command = ({ code, shiftKey }: KeyboardEvent) => {
    const tool = code.startsWith("Digit") && TOOLS[Number(code.slice(-1)) - 1];
    if (tool) tools.choose(tool);
    if (code === "Escape") tools.escape();
    if (code === "KeyF") frameLevel(session);
    if (code === "KeyP") store.set({ isPaused: !store.state.isPaused });
    if (code === "KeyR") tools.turnSelected(shiftKey ? -15 : 15);
    if ((code === "Delete" || code === "Backspace") && store.state.selected !== null)
      session.remove(store.state.selected);
  };
  window.onkeydown = (event) => {
    const target = event.target as Element;
    const isForControl = /^(Arrow|Space)/.test(event.code) && target.matches("input, button, summary");
    const isTyped = target.matches("input[type=number], select, textarea, dialog *");
    if (isForControl || isTyped || event.ctrlKey || event.metaKey || event.altKey) return;
    if (wish().lengthSq() === 0) lastFrame = performance.now();
    held.add(event.code);
    command(event);
    steer();
    stage.redraw();
  };
  window.onkeyup = ({ code }) => {
    held.delete(code);
    steer();
  };
  window.onblur = () => {
    held.clear();
    steer();
  };
}

export function listenToDrops(session: Session): void {
  const { store } = session;
  window.ondragover = (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    store.set({ isFileOver: true });
  };
  window.ondragleave = ({ relatedTarget }) => relatedTarget ?? store.set({ isFileOver: false });
  window.ondrop = (event) => {
    event.preventDefault();
    store.set({ isFileOver: false });
    void session.openFiles([...(event.dataTransfer?.files ?? [])]);
  };
}
