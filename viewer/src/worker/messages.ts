// What passes between the page and a worker.

import type { LevelInfo, Report, Vec3 } from "../model.ts";
import type { Steering } from "./capsule.ts";
import type { Requests } from "./library.ts";

export type Order =
  | { kind: "start"; module: WebAssembly.Module; files: File[] }
  | { kind: "request"; ticket: number; name: keyof Requests; request: object }
  | { kind: "pause"; isPaused: boolean }
  | { kind: "placeCapsule"; feet: Vec3 | null; level: LevelInfo }
  | ({ kind: "steer" } & Steering);

export type Answer =
  { kind: "reply"; ticket: number; reply: unknown } | { kind: "refusal"; ticket: number; text: string } | Report;
