// One level's frame loop. It bakes in slices, so that requests and the crowd's steps get in between.

import { type LevelInfo, messageOf, type Report, type Vec3 } from "../model.ts";
import { Capsule, type Steering } from "./capsule.ts";
import type { Library, Requests } from "./library.ts";

/** All times here are in milliseconds. */
const STEP = 1000 / 60;
/** After a longer hitch than this, the simulation slows down rather than catch up. */
const MAX_LAG = 15 * STEP;
const SLICES = { whole: 40, part: 6 };
/** A survey of a large navmesh waits this many times its own length for further edits. */
const SURVEY_PATIENCE = 4;

interface Bake {
  /** Whether it is of all tiles, for a new agent. */
  isWhole: boolean;
  done: number;
  milliseconds: number;
}

export class Simulation {
  private readonly library: Library;
  private readonly report: (report: Report) => void;
  private readonly alarm = new MessageChannel();
  private timer = 0;
  private isDue = false;

  private bake: Bake | null = null;
  private surveyAt = Infinity;
  private surveyLength = 0;

  private walkers: Float32Array = new Float32Array();
  private hasCrowd = false;
  private isPaused = false;
  private capsule: Capsule | null = null;
  private nextStepAt = 0;
  private pace = { since: 0, steps: 0, milliseconds: 0 };

  constructor(library: Library, report: (report: Report) => void) {
    this.library = library;
    this.report = report;
    this.alarm.port1.onmessage = () => this.tick();
  }

  /** Passes a request on to the library, and starts whatever follows from it. */
  request<Name extends keyof Requests>(name: Name, request: Parameters<Requests[Name]>[0]): unknown {
    const reply = this.library.call(name, request);
    const bake = { isWhole: name === "setAgent", done: 0, milliseconds: 0 };
    if (name === "setAgent") this.bake = bake;
    if (name === "setBox" || name === "setLink" || name === "remove") this.bake ??= bake;
    if (name === "setAgent" || name === "spawn" || name === "clearCrowd") {
      this.walkers = this.library.call("stepCrowd", { seconds: 0 });
      this.hasCrowd = this.walkers.length > 0;
      this.reportFrame();
    }
    this.wake();
    return reply;
  }

  pause(isPaused: boolean): void {
    this.isPaused = isPaused;
    this.wake();
  }

  placeCapsule(feet: Vec3 | null, level: LevelInfo): void {
    this.library.call("removeCapsule", {});
    this.capsule = feet && new Capsule(feet, level);
    this.reportFrame();
    this.wake();
  }

  steer(steering: Steering): void {
    if (this.capsule) this.capsule.steering = steering;
  }

  /** A timer would wait 4 ms or more. */
  private wake(): void {
    if (!this.isDue) this.alarm.port2.postMessage(null);
    this.isDue = true;
  }

  private tick(): void {
    this.isDue = false;
    clearTimeout(this.timer);
    try {
      if (this.bake) this.bakeSlice(this.bake);
      if (!this.bake && performance.now() >= this.surveyAt) this.survey();
      this.takeSteps();
    } catch (error) {
      return this.report({ kind: "crash", text: messageOf(error) });
    }
    const next = Math.min(this.surveyAt, this.nextStepAt || Infinity);
    if (this.bake) this.wake();
    else if (next < Infinity) this.timer = setTimeout(() => this.wake(), Math.ceil(next - performance.now()));
  }

  private bakeSlice(bake: Bake): void {
    const { isWhole } = bake;
    const start = performance.now();
    const { done, left, tiles } = this.library.call("bake", { milliseconds: isWhole ? SLICES.whole : SLICES.part });
    bake.milliseconds += performance.now() - start;
    bake.done += done;
    // A link changes tiles too, but bakes none.
    if (bake.done > 0 || isWhole)
      this.report({ kind: "baking", done: bake.done, total: bake.done + left, tiles, isWhole });
    if (left > 0) return;

    this.bake = null;
    this.report({ kind: "baked", milliseconds: bake.milliseconds, isWhole, ...this.library.call("outcome", {}) });
    this.surveyAt =
      isWhole || this.surveyLength < STEP / 2 ? 0 : performance.now() + SURVEY_PATIENCE * this.surveyLength;
  }

  private survey(): void {
    const start = performance.now();
    const survey = this.library.call("survey", {});
    this.surveyLength = performance.now() - start;
    this.surveyAt = Infinity;
    this.report({ kind: "survey", ...survey });
  }

  private takeSteps(): void {
    const movesCrowd = this.hasCrowd && !this.isPaused;
    const now = performance.now();
    if (!movesCrowd && !this.capsule) {
      if (this.nextStepAt) this.report({ kind: "pace", stepsPerSecond: 0, stepMilliseconds: 0 });
      this.nextStepAt = 0;
      return;
    }
    if (!this.nextStepAt) this.pace = { since: now, steps: 0, milliseconds: 0 };
    this.nextStepAt = Math.max(this.nextStepAt || now + STEP, now - MAX_LAG);
    if (this.nextStepAt > now) return;

    for (; this.nextStepAt <= now && performance.now() < now + MAX_LAG / 4; this.nextStepAt += STEP) {
      this.capsule?.step(this.library, STEP / 1000);
      if (movesCrowd) this.walkers = this.library.call("stepCrowd", { seconds: STEP / 1000 });
      this.pace.steps += 1;
    }
    this.pace.milliseconds += performance.now() - now;
    this.reportFrame();

    const { since, steps, milliseconds } = this.pace;
    if (now - since < 1000) return;
    this.report({
      kind: "pace",
      stepsPerSecond: (1000 * steps) / (now - since),
      stepMilliseconds: milliseconds / steps,
    });
    this.pace = { since: now, steps: 0, milliseconds: 0 };
  }

  private reportFrame(): void {
    this.report({ kind: "frame", walkers: this.walkers, capsule: this.capsule?.state ?? null });
  }
}
