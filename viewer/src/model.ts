// What the page and the worker both speak of. Positions and lengths are in the level's own axes and units, unless a
// comment says metres.

export type Vec3 = [number, number, number];
export type Axis = "y" | "z";

export interface Ray {
  origin: Vec3;
  direction: Vec3;
  length: number;
}

/** How a file is to be read. What is left out is guessed. */
export interface Reading {
  up?: Axis;
  metresPerUnit?: number;
  tileSize: number;
}

export interface LevelInfo {
  up: Axis;
  metresPerUnit: number;
  tileWidth: number;
  objects: number;
  triangles: number;
  /** Those that the file gives to triangles. */
  areas: number[];
  bounds: [Vec3, Vec3];
}

export interface LevelMesh {
  positions: Float32Array;
  indices: Uint32Array;
  /** Three rows of four numbers for each object that has this mesh. */
  transforms: Float32Array;
}

/** The names are those of uf_agent_options. */
export interface Agent {
  radius: number;
  height: number;
  max_climb: number;
  max_slope_degrees: number;
  max_drop: number;
  max_jump: number;
  max_jump_up: number;
}

export interface AreaRule {
  area: number;
  cost: number;
  closed: boolean;
}

export const GROUND_AREA = 63;
/** That of all links, drops and jumps. */
export const LINK_AREA = 61;

export interface Box {
  id: number;
  kind: "crate" | "door" | "volume";
  /** The middle of its base. */
  foot: Vec3;
  /** Width, height and depth, in metres. */
  size: Vec3;
  turnDegrees: number;
  area: number;
}

export interface Link {
  id: number;
  kind: "link";
  start: Vec3;
  end: Vec3;
  oneWay: boolean;
}

/** Something that was added to the level. */
export type Item = Box | Link;

export interface NavmeshTile {
  x: number;
  y: number;
  /** Nine numbers for each triangle. A tile that has lost its navmesh has none. */
  corners: Float32Array;
  areas: Uint8Array;
  /** Bit n is set if side n of the triangle outlines its polygon. */
  outlines: Uint8Array;
}

export interface Island {
  position: Vec3;
  bounds: [Vec3, Vec3];
  surface: number;
  /** Whether links lead here from the main island. */
  isReached: boolean;
}

export interface Islands {
  /** By rank. */
  list: Island[];
  /** The rank of each triangle's island. */
  tiles: { x: number; y: number; ranks: Uint32Array }[];
  /** What hides most of the main island from above: the backs of faces, or all that is over some height. */
  cover: { isOneSided: boolean; height: number | null };
}

export interface LinkCurve {
  kind: "own" | "drop" | "jump";
  joined: boolean;
  oneWay: boolean;
  points: Vec3[];
}

/** Why a spot has no navmesh, or why two are not joined. */
export interface Finding {
  isWalkable: boolean;
  text: string;
  /** The places that it speaks of. */
  points: Vec3[];
  triangle: [Vec3, Vec3, Vec3] | null;
}

export interface Path {
  status: "complete" | "partial" | "outOfNodes" | "startOffNavmesh" | "endOffNavmesh";
  corners: Vec3[];
  /** The path laid over the ground and along its links. */
  points: Vec3[];
  length: number;
  links: number;
  microseconds: number;
  finding: Finding | null;
}

export interface BvhBoxes {
  /** Eight corners for each box. Bit n of a corner's number says which end of axis n it is at. */
  corners: Float32Array;
  areLeaves: Uint8Array;
  isCutShort: boolean;
}

/** Each walker is its position and the index of its state here. */
export const WALKER_STATES = ["walking", "resting", "onLink", "stuck"] as const;
export const WALKER_STRIDE = 4;
export const MAX_WALKERS = 5000;
/** In metres a second. */
export const WALKING_SPEED = 3;

export interface CapsuleState {
  feet: Vec3;
  /** Those of uf_move_result. */
  flags: number;
}

export const MOVE_FLAGS = { grounded: 1, wall: 2, ceiling: 4, step: 8, pushed: 16, stuck: 32 } as const;

/** What the worker tells the page unasked. */
export type Report =
  | { kind: "baking"; done: number; total: number; tiles: NavmeshTile[]; isWhole: boolean }
  | { kind: "baked"; milliseconds: number; polygons: number; failures: string[]; isWhole: boolean }
  | { kind: "survey"; islands: Islands; links: LinkCurve[] }
  | { kind: "frame"; walkers: Float32Array; capsule: CapsuleState | null }
  | { kind: "pace"; stepsPerSecond: number; stepMilliseconds: number }
  | { kind: "warning"; text: string }
  | { kind: "crash"; text: string };

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
