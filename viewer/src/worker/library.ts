// The wasm module, whose requests are in wasm/src/request.rs. Both sides write JSON, and large arrays go beside it.

import type {
  Agent,
  AreaRule,
  BvhBoxes,
  CapsuleState,
  Finding,
  Islands,
  LevelInfo,
  LevelMesh,
  Link,
  LinkCurve,
  NavmeshTile,
  Path,
  Ray,
  Reading,
  Vec3,
} from "../model.ts";
import { messageOf } from "../model.ts";

export interface Requests {
  open(request: Reading & { name: string }): { info: LevelInfo; meshes: LevelMesh[] };
  pick(request: Ray & { backFaces: boolean; toStand: boolean }): Vec3 | null;
  ground(request: { position: Vec3; above: number; below: number }): Vec3 | null;
  bvh(request: { depth: number }): BvhBoxes;

  setAgent(request: Agent): null;
  setRules(request: { rules: AreaRule[] }): null;
  setBox(request: { id: number; name: string; rows: number[]; area: number; isVolume: boolean }): null;
  setLink(request: Link): null;
  remove(request: { id: number }): null;

  bake(request: { milliseconds: number }): { done: number; left: number; tiles: NavmeshTile[] };
  outcome(request: object): { polygons: number; failures: string[] };
  survey(request: object): { islands: Islands; links: LinkCurve[] };
  path(request: { start: Vec3; end: Vec3 }): Path;
  explain(request: { position: Vec3 }): Finding;

  spawn(request: { centre: Vec3; radius: number; count: number; speed: number }): null;
  send(request: { target: Vec3 | null }): null;
  clearCrowd(request: object): null;
  stepCrowd(request: { seconds: number }): Float32Array;
  moveCapsule(request: CapsuleState & { displacement: Vec3; seconds: number }): CapsuleState;
  removeCapsule(request: object): null;
}

const ARRAY_TYPES = { f32: Float32Array, u32: Uint32Array, u8: Uint8Array };
/** A level takes several times its file's size, and wasm has 4 GiB. */
const MAX_FILE_BYTES = 1 << 30;

/** The library refused a request, and is as it was before. Any other error leaves it unusable. */
export class Refusal extends Error {}

interface Exports {
  memory: WebAssembly.Memory;
  serve(length: number): void;
}

export class Library {
  private readonly exports: Exports;
  /** What the module is to take next. */
  private offered = new Uint8Array();
  private arrays: ArrayBuffer[] = [];
  private reply = "";
  private lastWords = "";

  constructor(module: WebAssembly.Module, files: File[], warn: (text: string) => void) {
    const host = {
      take: (address: number) => {
        this.bytes(address, this.offered.length).set(this.offered);
        this.offered = new Uint8Array();
      },
      open_file: (address: number, length: number) => this.openFile(files, this.text(address, length)),
      attach: (address: number, length: number) => this.arrays.push(this.bytes(address, length).slice().buffer) - 1,
      reply: (address: number, length: number) => (this.reply = this.text(address, length)),
      warn: (address: number, length: number) => warn(this.text(address, length)),
      panic: (address: number, length: number) => (this.lastWords = this.text(address, length)),
      now: () => performance.now(),
    };
    this.exports = new WebAssembly.Instance(module, { host }).exports as unknown as Exports;
  }

  call<Name extends keyof Requests>(name: Name, request: Parameters<Requests[Name]>[0]): ReturnType<Requests[Name]> {
    this.offered = new TextEncoder().encode(JSON.stringify({ [name]: request }));
    try {
      this.exports.serve(this.offered.length);
    } catch (cause) {
      // Rust's allocator aborts without a word.
      const guess = /unreachable/.test(messageOf(cause)) ? "the browser has no more memory for it" : messageOf(cause);
      throw new Error(this.lastWords || guess, { cause });
    }
    const arrays = this.arrays.splice(0);
    const revive = (_key: string, value: { $type?: keyof typeof ARRAY_TYPES; $index: number } | null) =>
      value?.$type ? new ARRAY_TYPES[value.$type](arrays[value.$index]!) : value;
    const reply = JSON.parse(this.reply, revive) as { Ok: ReturnType<Requests[Name]> } | { Err: string };
    if ("Err" in reply) throw new Refusal(reply.Err);
    return reply.Ok;
  }

  /** Offers a file's bytes and gives their count, or else offers why not and gives minus that count. */
  private openFile(files: File[], path: string): number {
    const refuse = (cause: string) => -(this.offered = new TextEncoder().encode(cause)).length;
    // A browser does not say which folder a dropped file is from.
    const file = files.find(({ name }) => name === path || name === path.split(/[/\\]/).at(-1));
    if (!file) return refuse("it is not among the files that were opened: drop or choose them all at once");
    if (file.size > MAX_FILE_BYTES) return refuse("it is past the viewer's limit of 1 GiB");
    try {
      return (this.offered = new Uint8Array(new FileReaderSync().readAsArrayBuffer(file))).length;
    } catch {
      return refuse("it cannot be read. If it has been changed or moved, open it again");
    }
  }

  private bytes(address: number, length: number): Uint8Array<ArrayBuffer> {
    // Addresses past 2 GiB come as negative numbers.
    return new Uint8Array(this.exports.memory.buffer, address >>> 0, length >>> 0);
  }

  private text(address: number, length: number): string {
    return new TextDecoder().decode(this.bytes(address, length));
  }
}
