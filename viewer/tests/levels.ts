// Levels whose answers are known.

import type { Vec3 } from "../src/model.ts";

const CUBE_FACES = [
  [0, 4, 6, 2],
  [1, 3, 7, 5],
  [0, 1, 5, 4],
  [2, 6, 7, 3],
  [0, 2, 3, 1],
  [4, 5, 7, 6],
];

function cornersOf(ends: [Vec3, Vec3]): Vec3[] {
  return Array.from({ length: 8 }, (_, bits) => [0, 1, 2].map((axis) => ends[(bits >> axis) & 1][axis]) as Vec3);
}

/**
 * In metres, with Y up. A wall at x = 10 has a doorway from z = 9 to 11. West of it are a shelf that is too low to walk
 * under, and a roof that is not. East of it is a platform 0.52 high.
 */
// prettier-ignore
const YARD: [Vec3, Vec3][] = [
  [[0, -1, 0], [30, 0, 20]],
  [[9.8, 0, 0], [10.2, 2.4, 9]],
  [[9.8, 0, 11], [10.2, 2.4, 20]],
  [[1, 1.2, 15], [5, 1.3, 19]],
  [[1, 3, 1], [7, 3.2, 7]],
  [[22, 0, 12], [28, 0.52, 18]],
];

export function yardObj(place: (corner: Vec3) => Vec3 = (corner) => corner): string {
  const box = (ends: [Vec3, Vec3]) => [
    ...cornersOf(ends).map((corner) => `v ${place(corner).join(" ")}\n`),
    ...CUBE_FACES.map((face) => `f ${face.map((corner) => corner - 8).join(" ")}\n`),
  ];
  return YARD.flatMap(box).join("");
}

/** One cube, placed as each box of the yard. The floor is mirrored, and the shelf has the given name. */
export function yardGltf(shelfName: string): { "yard.gltf": string; "cube.bin": Buffer } {
  const positions = new Float32Array(
    cornersOf([
      [0, 0, 0],
      [1, 1, 1],
    ]).flat(),
  );
  const indices = new Uint16Array(CUBE_FACES.flatMap(([a, b, c, d]) => [a, b, c, a, c, d]));
  const bytes = Buffer.concat([positions, indices].map(({ buffer }) => Buffer.from(buffer)));
  const nodes = YARD.map(([low, high], at) => ({
    name: at === 3 ? shelfName : `box ${at}`,
    mesh: 0,
    translation: low,
    scale: high.map((end, axis) => end - low[axis]),
  }));
  Object.assign(nodes[0], { translation: [30, -1, 0], scale: [-30, 1, 20] });
  const gltf = {
    asset: { version: "2.0" },
    scenes: [{ nodes: nodes.map((_, at) => at) }],
    nodes,
    meshes: [{ primitives: [{ attributes: { POSITION: 0 }, indices: 1 }] }],
    accessors: [
      { bufferView: 0, componentType: 5126, count: 8, type: "VEC3", min: [0, 0, 0], max: [1, 1, 1] },
      { bufferView: 1, componentType: 5123, count: indices.length, type: "SCALAR" },
    ],
    bufferViews: [
      { buffer: 0, byteLength: positions.byteLength },
      { buffer: 0, byteOffset: positions.byteLength, byteLength: indices.byteLength },
    ],
    buffers: [{ uri: "cube.bin", byteLength: bytes.length }],
  };
  return { "yard.gltf": JSON.stringify(gltf), "cube.bin": bytes };
}

/** Rolling hills with steep knolls, of two triangles for each of `cells` by `cells` squares. */
export function hillsObj(cells: number, spacing: number): string {
  const lines: string[] = [];
  for (let row = 0; row <= cells; row++) {
    for (let column = 0; column <= cells; column++) {
      const [x, z] = [column * spacing, row * spacing];
      const y = 4 * Math.sin(x / 23) * Math.cos(z / 31) + 12 * Math.max(0, Math.sin(x / 5) * Math.sin(z / 6) - 0.75);
      lines.push(`v ${x.toFixed(3)} ${y.toFixed(3)} ${z.toFixed(3)}`);
      const corner = row * (cells + 1) + column + 1;
      if (row > 0 && column > 0) lines.push(`f ${corner} ${corner - cells - 1} ${corner - cells - 2} ${corner - 1}`);
    }
  }
  return `${lines.join("\n")}\n`;
}
