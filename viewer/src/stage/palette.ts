// The colours of the stage, which the legend shows too.

import { GROUND_AREA, LINK_AREA } from "../model.ts";

export const COLOURS = {
  level: "#bdbcba",
  backFace: "#463c52",
  navmesh: "#1e8fff",
  rebaked: "#ffb020",
  tiles: "#ffffff",
  bvhNode: "#5ee6d0",
  bvhLeaf: "#ffd95e",
  crate: "#c98a4b",
  door: "#d9484f",
  selection: "#ffffff",
  path: "#ffe14d",
  good: "#46e08c",
  bad: "#ff4d5e",
  capsule: "#ff7a2e",
  walking: "#ffffff",
  resting: "#8ff0b8",
  onLink: "#e08bff",
  stuck: "#ff4d5e",
  own: "#f06bff",
  drop: "#ff9f43",
  jump: "#7dffb0",
} as const;

const ISLAND_COLOURS = ["#f5a01e", "#50be50", "#af64dc", "#ebdc3c", "#f582be", "#96693c"];
const AREA_COLOURS = ["#ff5a36", "#19d3b5", "#b8e532", "#ff5fb0", "#8f7bff", "#ffd166"];

/** The same as in the command's picture. */
export function islandColour(rank: number): string {
  return rank === 0 ? COLOURS.navmesh : ISLAND_COLOURS[(rank - 1) % ISLAND_COLOURS.length]!;
}

export function areaColour(area: number): string {
  if (area === GROUND_AREA) return COLOURS.navmesh;
  if (area === LINK_AREA) return COLOURS.own;
  return area === 0 ? COLOURS.bad : AREA_COLOURS[(area - 1) % AREA_COLOURS.length]!;
}
