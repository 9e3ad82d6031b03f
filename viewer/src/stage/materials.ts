// What the level's and the navmesh's shaders do beyond three.js's own, and the freeing of what is drawn.

import { type BufferGeometry, InstancedMesh, type Material, type Object3D, Plane, Vector3 } from "three";

/** Whatever is above this is cut away. */
export const cutPlane = new Plane(new Vector3(0, -1, 0), 0);

/** In metres, or 0 for no grid. */
export const gridWidth = { value: 0 };

/** Opaque things come first. Figures follow the navmesh, which would otherwise cover their feet. */
export const ORDER = { navmesh: 1, outlines: 2, figures: 3, volumes: 4, marks: 5 };

interface Effects {
  /** How strongly the tile grid is drawn on the surface. */
  grid?: number;
  /** Metres by which it wins the depth test. The navmesh may be a little under the ground. */
  lead?: number;
}

const gridCode = (strength: number) => `
  if (gridWidth > 0.0) {
    vec2 tiles = planPosition / gridWidth;
    vec2 pixel = max(fwidth(tiles), 1e-7);
    vec2 line = (1.0 - min(abs(fract(tiles - 0.5) - 0.5) / (1.25 * pixel), 1.0)) * step(2e-7, pixel);
    float fade = 1.0 - smoothstep(0.04, 0.25, max(pixel.x, pixel.y));
    gl_FragColor = mix(gl_FragColor, vec4(1.0), ${strength.toFixed(2)} * fade * max(line.x, line.y));
  }`;

export function withEffects<Kind extends Material>(material: Kind, { grid, lead = 0 }: Effects): Kind {
  const vertex = `
    planPosition = (transpose(mat3(viewMatrix)) * mvPosition.xyz + cameraPosition).xz;
    gl_Position = projectionMatrix * vec4(mvPosition.xyz * max(0.5, 1.0 - ${lead.toFixed(3)} / length(mvPosition.xyz)), 1.0);`;
  const fragment = grid ? gridCode(grid) : "";
  material.clippingPlanes = [cutPlane];
  material.customProgramCacheKey = () => vertex + fragment;
  material.onBeforeCompile = (shader) => {
    shader.uniforms.gridWidth = gridWidth;
    shader.vertexShader = `varying vec2 planPosition;\n${shader.vertexShader.replace(/}\s*$/, `${vertex}\n}`)}`;
    shader.fragmentShader = `varying vec2 planPosition; uniform float gridWidth;
      ${shader.fragmentShader.replace(/}\s*$/, `${fragment}\n}`)}`;
  };
  return material;
}

/** Removes a group's children and frees their buffers. Materials are shared, and stay. */
export function empty(group: Object3D): void {
  group.traverse((object) => {
    if ("geometry" in object) (object.geometry as BufferGeometry).dispose();
    if (object instanceof InstancedMesh) object.dispose();
  });
  group.clear();
}

/** Makes one value for each key, when it is first asked for. */
export function cached<Value>(make: (key: string) => Value): (key: string) => Value {
  const values = new Map<string, Value>();
  return (key) => values.get(key) ?? values.set(key, make(key)).get(key)!;
}
