// The navmesh, in the level's space. Tiles are drawn in chunks, and only a chunk that has changed is built again.

import {
  BufferAttribute,
  BufferGeometry,
  Color,
  DoubleSide,
  Group,
  LineBasicMaterial,
  LineSegments,
  Mesh,
  MeshBasicMaterial,
} from "three";
import { GROUND_AREA, type Islands, type NavmeshTile } from "../model.ts";
import type { Frame } from "./frame.ts";
import { cached, empty, ORDER, withEffects } from "./materials.ts";
import { areaColour, COLOURS, islandColour } from "./palette.ts";

const CHUNK_TILES = 6;
const EDGE_KINDS = ["inner", "seam", "rim"] as const;
/** For how long a tile that was baked again glows, in milliseconds. It fades in the last of them. */
const GLOW = { length: 2500, fade: 1000 };

interface Tile extends NavmeshTile {
  ranks?: Uint32Array;
  /** Pairs of corners: the edges that end the navmesh, and those between polygons or tiles. */
  edges: Record<(typeof EDGE_KINDS)[number], number[]>;
}

interface Chunk {
  tiles: Map<string, Tile>;
  group: Group;
}

export interface Colouring {
  islands: boolean;
  areas: boolean;
}

const keyOf = (x: number, y: number) => `${x} ${y}`;
const colourOf = cached((name) => new Color(name));
const seeThrough = { transparent: true, depthWrite: false };
const darkLines = () =>
  withEffects(new LineBasicMaterial({ color: "#06264a", opacity: 0.22, ...seeThrough }), { lead: 0.45 });

/** An edge that one polygon alone has is on the rim, unless it lies on a seam, where polygons need not match. */
function findEdges({ corners, outlines }: NavmeshTile, { up, info: { tileWidth } }: Frame): Tile["edges"] {
  const sides = new Map<string, { ends: [number, number]; isShared: boolean }>();
  const nameOf = (corner: number) => `${corners[3 * corner]} ${corners[3 * corner + 1]} ${corners[3 * corner + 2]}`;
  outlines.forEach((bits, triangle) => {
    for (let side = 0; side < 3; side++) {
      if (!((bits >> side) & 1)) continue;
      const ends: [number, number] = [3 * triangle + side, 3 * triangle + ((side + 1) % 3)];
      const name = ends.map(nameOf).sort().join();
      sides.set(name, { ends, isShared: sides.has(name) });
    }
  });
  const isOnSeam = (ends: [number, number], axis: number) => {
    const [from, to] = ends.map((corner) => corners[3 * corner + axis]! / tileWidth) as [number, number];
    return Math.abs(from - Math.round(from)) + Math.abs(to - from) < 1e-3;
  };
  const edges: Tile["edges"] = { rim: [], inner: [], seam: [] };
  for (const { ends, isShared } of sides.values()) {
    edges[isOnSeam(ends, 0) || isOnSeam(ends, 3 - up) ? "seam" : isShared ? "inner" : "rim"].push(...ends);
  }
  return edges;
}

export class NavmeshView extends Group {
  private readonly chunks = new Map<string, Chunk>();
  private readonly stale = new Set<Chunk>();
  private readonly glows = new Map<string, { mesh: Mesh<BufferGeometry, MeshBasicMaterial>; until: number }>();
  private colouring: Colouring = { islands: true, areas: true };

  private readonly fill = withEffects(
    new MeshBasicMaterial({
      vertexColors: true,
      opacity: 0.55,
      side: DoubleSide,
      forceSinglePass: true,
      ...seeThrough,
    }),
    { grid: 0.5, lead: 0.4 },
  );
  private readonly lines = {
    rim: withEffects(new LineBasicMaterial({ color: "#eaf6ff", opacity: 0.85, ...seeThrough }), { lead: 0.45 }),
    inner: darkLines(),
    seam: darkLines(),
  };

  reset(): void {
    for (const { mesh } of this.glows.values()) mesh.material.dispose();
    empty(this);
    for (const collection of [this.chunks, this.stale, this.glows]) collection.clear();
  }

  setTile(tile: NavmeshTile, frame: Frame): void {
    const chunk = this.chunkOf(tile);
    chunk.tiles.set(keyOf(tile.x, tile.y), { ...tile, edges: findEdges(tile, frame) });
    this.stale.add(chunk);
  }

  setIslands({ tiles }: Islands): void {
    for (const { x, y, ranks } of tiles) {
      const chunk = this.chunkOf({ x, y });
      const tile = chunk.tiles.get(keyOf(x, y));
      if (!tile || (tile.ranks?.length === ranks.length && tile.ranks.every((rank, at) => rank === ranks[at])))
        continue;
      tile.ranks = ranks;
      this.stale.add(chunk);
    }
  }

  setColouring({ islands, areas }: Colouring): void {
    if (islands === this.colouring.islands && areas === this.colouring.areas) return;
    this.colouring = { islands, areas };
    for (const chunk of this.chunks.values()) this.stale.add(chunk);
  }

  /** The tile grid takes their place. */
  showSeams(shows: boolean): void {
    this.lines.seam.visible = shows;
  }

  glow({ x, y, corners }: NavmeshTile): void {
    const make = () => withEffects(new MeshBasicMaterial({ color: COLOURS.rebaked, ...seeThrough }), { lead: 0.42 });
    const mesh = this.glows.get(keyOf(x, y))?.mesh ?? new Mesh(new BufferGeometry(), make());
    mesh.geometry.dispose();
    mesh.geometry = new BufferGeometry().setAttribute("position", new BufferAttribute(corners, 3));
    mesh.renderOrder = ORDER.navmesh + 0.5;
    this.add(mesh);
    this.glows.set(keyOf(x, y), { mesh, until: performance.now() + GLOW.length });
  }

  /** Gets ready to be drawn, and says whether the next frame will differ. */
  prepare(): boolean {
    for (const chunk of this.stale) this.build(chunk);
    this.stale.clear();
    for (const [key, { mesh, until }] of this.glows) {
      mesh.material.opacity = 0.75 * Math.min(1, (until - performance.now()) / GLOW.fade);
      if (mesh.material.opacity > 0) continue;
      mesh.removeFromParent().geometry.dispose();
      mesh.material.dispose();
      this.glows.delete(key);
    }
    return this.glows.size > 0;
  }

  private chunkOf({ x, y }: { x: number; y: number }): Chunk {
    const key = keyOf(Math.floor(x / CHUNK_TILES), Math.floor(y / CHUNK_TILES));
    const chunk = this.chunks.get(key) ?? { tiles: new Map(), group: new Group() };
    if (!chunk.group.parent) this.add(chunk.group);
    this.chunks.set(key, chunk);
    return chunk;
  }

  private colourOfTriangle({ areas, ranks }: Tile, triangle: number): Color {
    const area = areas[triangle]!;
    if (this.colouring.areas && area !== GROUND_AREA) return colourOf(areaColour(area));
    return colourOf(islandColour(this.colouring.islands ? (ranks?.[triangle] ?? 0) : 0));
  }

  private build({ tiles, group }: Chunk): void {
    empty(group);
    const length = [...tiles.values()].reduce((sum, tile) => sum + tile.corners.length, 0);
    if (length === 0) return;
    const [corners, colours] = [new Float32Array(length), new Float32Array(length)];
    const edges: Tile["edges"] = { rim: [], inner: [], seam: [] };
    let first = 0;
    for (const tile of tiles.values()) {
      corners.set(tile.corners, 3 * first);
      for (let corner = 0; corner < 3 * tile.areas.length; corner++) {
        this.colourOfTriangle(tile, Math.floor(corner / 3)).toArray(colours, 3 * (first + corner));
      }
      for (const kind of EDGE_KINDS) for (const corner of tile.edges[kind]) edges[kind].push(first + corner);
      first += 3 * tile.areas.length;
    }
    const position = new BufferAttribute(corners, 3);
    const geometry = () => new BufferGeometry().setAttribute("position", position);
    const fill = new Mesh(geometry().setAttribute("color", new BufferAttribute(colours, 3)), this.fill);
    group.add(Object.assign(fill, { renderOrder: ORDER.navmesh }));
    for (const kind of EDGE_KINDS) {
      const lines = new LineSegments(geometry().setIndex(edges[kind]), this.lines[kind]);
      group.add(Object.assign(lines, { renderOrder: ORDER.outlines }));
    }
  }
}
