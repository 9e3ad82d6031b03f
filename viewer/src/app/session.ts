// Keeps a worker in step with the state: opens levels, sends edits, and takes in what it reports.

import {
  type Agent,
  type AreaRule,
  type Islands,
  type Item,
  messageOf,
  type Reading,
  type Report,
  type Vec3,
  WALKER_STRIDE,
  WALKING_SPEED,
} from "../model.ts";
import { Frame } from "../stage/frame.ts";
import { cutPlane } from "../stage/materials.ts";
import { boxOnStage, type Stage } from "../stage/stage.ts";
import { Engine, Stopped } from "./engine.ts";
import type { Level, Notice, State, Store } from "./state.ts";
import { agentInUnits, rounded, unitOf } from "./units.ts";
import { VILLAGE } from "./village.ts";

const LEVEL_FILE = /\.(obj|gltf|glb|ufmesh)$/i;
/** The library's default. */
const TILE_SIZE = 64;
const MAX_NOTICES = 4;
/** In metres. */
const CROWD_SPREAD = 45;

/** A level that is open. */
export interface Open {
  engine: Engine;
  frame: Frame;
}

export class Session {
  open: Open | null = null;
  readonly store: Store;
  readonly stage: Stage;
  private readonly library: Promise<WebAssembly.Module>;
  /** The worker that is reading a file, and the changes of settings that made it. */
  private candidate: Engine | null = null;
  private changes: Partial<Reading> = {};
  /** What is left to do when the first islands are known. */
  private pending = { walkers: 0, findsView: false };
  private rebaked = { tiles: new Map<string, { x: number; y: number }>(), jobs: 0 };
  figures: Extract<Report, { kind: "frame" }> = { kind: "frame", walkers: new Float32Array(), capsule: null };

  constructor(store: Store, stage: Stage, library: Promise<WebAssembly.Module>) {
    this.store = store;
    this.stage = stage;
    this.library = library;
    store.watch(["isPaused"], () => this.open?.engine.tell({ kind: "pause", isPaused: this.state.isPaused }));
    stage.beforeDraw.unshift(() => {
      const { walkers, capsule } = this.figures;
      if (this.open) stage.figures.show(walkers, capsule, this.open.frame, cutPlane.constant);
      if (this.open && capsule) {
        stage.camera.centreOn(this.open.frame.toStage(capsule.feet).add({ x: 0, y: this.state.agent.height, z: 0 }));
      }
      return false;
    });
  }

  get state(): State {
    return this.store.state;
  }

  notify(notice: Notice): void {
    const others = this.state.notices.filter(({ text }) => text !== notice.text);
    this.store.set({ notices: [...others, notice].slice(-MAX_NOTICES) });
  }

  /** Runs some work on the open level, and shows its failure under `title`. */
  attempt(title: string, work: (open: Open) => Promise<unknown>): Promise<unknown> {
    return this.open ? work(this.open).catch((error) => this.fail(title, error)) : Promise.resolve();
  }

  openVillage(): Promise<void> {
    const { file, tileSize, items, rules, walkers } = VILLAGE;
    return this.read(file.name, [file], { up: "y", metresPerUnit: 1, tileSize }, { items, rules, walkers });
  }

  /** The other files are a glTF's buffers. */
  async openFiles(files: File[]): Promise<void> {
    const file = files.find(({ name }) => LEVEL_FILE.test(name)) ?? files[0];
    if (file) await this.read(file.name, files, { tileSize: TILE_SIZE }, { items: [], rules: [], walkers: 0 });
  }

  async reopen(change: Partial<Reading>): Promise<void> {
    if (!this.state.level) return;
    const { name, files, up, metresPerUnit, tileSize } = this.state.level;
    this.changes = { ...this.changes, ...change };
    await this.read(name, files, { up, metresPerUnit, tileSize, ...this.changes }, null);
  }

  cancelOpening(): void {
    this.candidate?.stop();
  }

  setAgent(change: Partial<Agent>): void {
    const agent = { ...this.state.agent, ...change };
    this.change("agent", agent, "The agent was not changed", async ({ engine, frame }) => {
      const walkers = this.state.walkers || this.pending.walkers;
      await engine.ask("setAgent", agentInUnits(agent, frame.info.metresPerUnit));
      this.pending.walkers = walkers;
      this.stage.navmesh.reset();
      this.store.set(startOfBake());
    });
  }

  setRule(rule: AreaRule): void {
    const rules = [...this.state.rules.filter(({ area }) => area !== rule.area), rule];
    this.change("rules", rules, "The area was not changed", ({ engine }) => engine.ask("setRules", { rules }));
  }

  /** Adds an item, or replaces the one with its id. */
  put(item: Item): Promise<unknown> {
    return this.attempt(`The ${item.kind} cannot go there`, async (open) => {
      await send(item, open);
      const others = this.state.items.filter(({ id }) => id !== item.id);
      this.store.set({ items: [...others, item].sort((first, second) => first.id - second.id), selected: item.id });
    });
  }

  remove(id: number): void {
    void this.attempt("It was not removed", async ({ engine }) => {
      await engine.ask("remove", { id });
      this.store.set({ items: this.state.items.filter((item) => item.id !== id), selected: null });
    });
  }

  /** `radius` is in metres. */
  spawn(count: number, centre: Vec3, radius = CROWD_SPREAD): void {
    void this.attempt("No walkers were spawned", ({ engine, frame: { info } }) => {
      const speed = WALKING_SPEED / info.metresPerUnit;
      return engine.ask("spawn", { centre, count, radius: radius / info.metresPerUnit, speed });
    });
  }

  sendCrowd(target: Vec3 | null): void {
    void this.attempt("The crowd cannot go there", async ({ engine }) => {
      await engine.ask("send", { target });
      this.store.set({ target, isPaused: false });
    });
  }

  clearCrowd(): void {
    void this.attempt("The crowd was not removed", ({ engine }) => engine.ask("clearCrowd", {}));
    this.store.set({ target: null });
  }

  /** Shows a setting at once, so that the next one builds on it, and takes it back if the worker refuses it. */
  private change<Key extends keyof State>(
    key: Key,
    value: State[Key],
    title: string,
    send: (open: Open) => Promise<unknown>,
  ): void {
    const before = this.state[key];
    void this.attempt(title, (open) =>
      send(open).catch((error) => {
        if (!(error instanceof Stopped)) this.store.set({ [key]: before });
        throw error;
      }),
    );
    this.store.set({ [key]: value });
  }

  private fail(title: string, error: unknown): void {
    if (!(error instanceof Stopped)) this.notify({ kind: "error", title, text: messageOf(error) });
  }

  /** With no `contents` it is the same level, and keeps its own. Nothing changes until the new worker has it all. */
  private async read(
    name: string,
    files: File[],
    reading: Reading,
    contents: Pick<State, "items" | "rules" | "walkers"> | null,
  ): Promise<void> {
    let engine: Engine | undefined;
    const held: Report[] = [];
    try {
      const module = await this.library;
      this.candidate?.stop();
      engine = this.candidate = new Engine(module, files, (report) => held.push(report));
      this.store.set({ opening: name });

      const { info, meshes } = await engine.ask("open", { name, ...reading });
      // It comes back as an f32.
      info.metresPerUnit = rounded(info.metresPerUnit, 7);
      const open: Open = { engine, frame: new Frame(info) };
      const { items, rules, walkers } = contents ?? this.state;
      await Promise.all([
        engine.ask("setAgent", agentInUnits(this.state.agent, info.metresPerUnit)),
        engine.ask("setRules", { rules }),
        ...items.map((item) => send(item, open)),
      ]);

      const before = this.state.level;
      const findsView = contents !== null || before?.up !== info.up || before.metresPerUnit !== info.metresPerUnit;
      this.pending = { walkers: walkers || (contents ? 0 : this.pending.walkers), findsView };
      this.open?.engine.stop();
      this.open = open;
      this.stage.showLevel(meshes, open.frame);
      if (findsView) this.stage.overlook(boxOnStage(info.bounds, open.frame));
      this.start(
        { ...info, name, files, tileSize: reading.tileSize },
        { items, rules, ...(findsView && { cut: null }) },
      );
      if (!reading.up) this.tellOfGuess();
      engine.tell({ kind: "pause", isPaused: this.state.isPaused });
      engine.onReport = (report) => this.takeIn(report, open);
      held.forEach(engine.onReport);
    } catch (error) {
      engine?.stop();
      this.fail(`${name} was not opened`, error);
    }
    if (engine !== (this.candidate ?? engine)) return;
    this.candidate = null;
    this.changes = {};
    this.store.set({ opening: null });
  }

  private start(level: Level, contents: Partial<State>): void {
    const pace = { stepsPerSecond: 0, stepMilliseconds: 0 };
    const marks = { selected: null, pathEnds: [], path: null, spot: null, finding: null, linkStart: null };
    this.store.set({ level, ...contents, ...marks, ...startOfBake(), pace, notices: [] });
  }

  private tellOfGuess(): void {
    const { up, metresPerUnit } = this.state.level!;
    const guesses = [
      ...(up === "z" ? ["has Z up"] : []),
      ...(metresPerUnit === 1 ? [] : [`is in ${unitOf(metresPerUnit).name}`]),
    ];
    if (guesses.length === 0) return;
    const text = "If that guess is wrong, change it under Level.";
    this.notify({ kind: "hint", title: `It seems that this level ${guesses.join(" and ")}`, text });
  }

  private takeIn(report: Report, { frame }: Open): void {
    const { store, stage } = this;
    switch (report.kind) {
      case "baking":
        for (const tile of report.tiles) {
          stage.navmesh.setTile(tile, frame);
          if (report.isWhole) continue;
          stage.navmesh.glow(tile);
          this.rebaked.tiles.set(`${tile.x} ${tile.y}`, { x: tile.x, y: tile.y });
        }
        if (report.isWhole) store.set({ progress: { done: report.done, total: report.total } });
        else this.rebaked.jobs = report.done;
        return stage.redraw();
      case "baked": {
        const { milliseconds, polygons, failures, isWhole } = report;
        const { tiles, jobs } = this.rebaked;
        this.rebaked = { tiles: new Map(), jobs: 0 };
        const bake = {
          milliseconds: isWhole ? milliseconds : (this.state.bake?.milliseconds ?? 0),
          polygons,
          failures,
        };
        return store.set({
          bake,
          ...(!isWhole && jobs > 0 && { rebake: { tiles: [...tiles.values()], jobs, milliseconds } }),
        });
      }
      case "survey":
        stage.navmesh.setIslands(report.islands);
        store.set({ islands: report.islands.list, links: report.links, progress: null });
        return this.finishOpening(report.islands.cover, frame);
      case "frame":
        this.figures = report;
        store.set({ walkers: report.walkers.length / WALKER_STRIDE, capsuleFlags: report.capsule?.flags ?? null });
        return stage.redraw();
      case "pace":
        return store.set({ pace: report });
      case "warning":
        return this.notify({ kind: "warning", title: "Warning", text: report.text });
      case "crash":
        this.open = null;
        store.set({ progress: null });
        return this.fail("The simulation has stopped. Open the level again, or try another unit", report.text);
    }
  }

  private finishOpening({ isOneSided, height }: Islands["cover"], frame: Frame): void {
    const [main] = this.state.islands;
    const { walkers, findsView } = this.pending;
    this.pending = { walkers: main ? 0 : walkers, findsView: false };
    if (main && walkers > 0) this.spawn(walkers, main.position);
    if (findsView) this.store.set({ cut: height, layers: { ...this.state.layers, backFaces: !isOneSided } });
    if (main && findsView && (isOneSided || height !== null)) {
      const view = boxOnStage(main.bounds, frame);
      view.expandByScalar(view.min.distanceTo(view.max) / 8).intersect(boxOnStage(frame.info.bounds, frame));
      view.max.y = Math.min(view.max.y, cutPlane.constant);
      this.stage.overlook(view);
    }
    this.stage.redraw();
  }
}

function startOfBake(): Partial<State> {
  return { progress: { done: 0, total: 0 }, bake: null, rebake: null, islands: [], links: [], target: null };
}

function send(item: Item, { engine, frame }: Open): Promise<null> {
  if (item.kind === "link") return engine.ask("setLink", item);
  const { id, kind, area } = item;
  return engine.ask("setBox", { id, name: `${kind} ${id}`, rows: frame.rows(item), area, isVolume: kind === "volume" });
}
