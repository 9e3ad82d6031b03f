// The level that the page opens on: the sample host's village, with a few things to try.

import type { AreaRule, Box, Item } from "../model.ts";
import { embedded } from "./embedded.ts";

const crate = { kind: "crate", size: [2, 2, 2], area: 0 } satisfies Partial<Box>;

export const VILLAGE = {
  file: new File([embedded.village], "village.obj"),
  tileSize: 32,
  walkers: 200,
  rules: [{ area: 1, cost: 8, closed: false }] satisfies AreaRule[],
  items: [
    { id: 1, kind: "door", foot: [40.6, 0, 29.2], size: [5.2, 3.2, 0.4], turnDegrees: 90, area: 0 },
    { id: 2, ...crate, foot: [24, 0, 33], turnDegrees: 15 },
    { id: 3, ...crate, foot: [52, 0, 27.5], turnDegrees: 50 },
    { id: 4, kind: "volume", foot: [22, 0, 23], size: [7, 2, 5], turnDegrees: 0, area: 1 },
    { id: 5, kind: "link", start: [40.2, 0, 33.5], end: [43.2, 3, 33.5], oneWay: false },
  ] satisfies Item[],
};
