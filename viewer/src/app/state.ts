// All that the page shows. The panels and the stage follow it, and never tell each other anything.

import type {
  Agent,
  AreaRule,
  Finding,
  Island,
  Item,
  LevelInfo,
  LinkCurve,
  NavmeshTile,
  Path,
  Vec3,
} from "../model.ts";

export const TOOLS = ["move", "path", "why", "crate", "door", "volume", "link", "crowd", "walk"] as const;
export type Tool = (typeof TOOLS)[number];

export interface Level extends LevelInfo {
  name: string;
  files: File[];
  tileSize: number;
}

export interface Notice {
  kind: "error" | "warning" | "hint";
  title: string;
  text: string;
}

export interface Layers {
  level: boolean;
  backFaces: boolean;
  navmesh: boolean;
  islands: boolean;
  areas: boolean;
  links: boolean;
  tiles: boolean;
  bvh: boolean;
}

export class State {
  level: Level | null = null;
  /** The name of the file that is being read. */
  opening: string | null = null;
  /** In metres, so that it stays the same character when the unit changes. */
  agent: Agent = {
    radius: 0.4,
    height: 1.8,
    max_climb: 0.4,
    max_slope_degrees: 45,
    max_drop: 0,
    max_jump: 0,
    max_jump_up: 0,
  };
  rules: AreaRule[] = [];
  items: Item[] = [];

  progress: { done: number; total: number } | null = null;
  bake: { milliseconds: number; polygons: number; failures: string[] } | null = null;
  rebake: { tiles: Pick<NavmeshTile, "x" | "y">[]; jobs: number; milliseconds: number } | null = null;
  islands: Island[] = [];
  links: LinkCurve[] = [];

  layers: Layers = {
    level: true,
    backFaces: true,
    navmesh: true,
    islands: true,
    areas: true,
    links: true,
    tiles: true,
    bvh: false,
  };
  bvhDepth = 3;
  bvh: { boxes: number; isCutShort: boolean } | null = null;
  /** The height above which nothing is drawn. */
  cut: number | null = null;
  flies = false;

  tool: Tool = "move";
  selected: number | null = null;
  pathEnds: Vec3[] = [];
  path: Path | null = null;
  spot: Vec3 | null = null;
  finding: Finding | null = null;
  linkStart: Vec3 | null = null;

  walkers = 0;
  /** How many a click spawns. */
  batch = 100;
  clickSpawns = false;
  target: Vec3 | null = null;
  isPaused = false;
  pace = { stepsPerSecond: 0, stepMilliseconds: 0 };
  capsuleFlags: number | null = null;

  notices: Notice[] = [];
  dialog: "cpp" | "flags" | "help" | null = null;
  isFileOver = false;
}

export class Store {
  state = new State();
  private readonly watchers: { keys: (keyof State)[] | null; react: () => void }[] = [];

  set(change: Partial<State>): void {
    const before = this.state;
    const after = (this.state = { ...before, ...change });
    for (const { keys, react } of this.watchers) {
      if ((keys ?? (Object.keys(change) as (keyof State)[])).some((key) => before[key] !== after[key])) react();
    }
  }

  /** Reacts to each change of one of the keys, or of any. */
  watch(keys: (keyof State)[] | null, react: () => void): void {
    this.watchers.push({ keys, react });
  }
}
