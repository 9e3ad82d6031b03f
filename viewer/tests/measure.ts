// The figures of docs/viewer.md. The window is small, since headless Chromium draws on the CPU.

import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Viewer } from "./browser.ts";
import { hillsObj } from "./levels.ts";

const viewer = await Viewer.start({ width: 1100, height: 600 });
const median = (values: number[]) => values.toSorted((first, second) => first - second)[values.length >> 1].toFixed(2);

async function measureCrowd(name: string): Promise<void> {
  const paces = [];
  for (let second = 0; second < 11; second++) {
    await viewer.page.waitForTimeout(1000);
    paces.push((await viewer.state()).pace);
  }
  const [rates, costs] = [paces.map((pace) => pace.stepsPerSecond), paces.map((pace) => pace.stepMilliseconds)];
  console.log(`${name}: ${median(rates)} steps a second, ${median(costs)} ms a step`);
}

await viewer.until(({ walkers }) => walkers === 200);
await viewer.press("Crowd");
await viewer.type("Walkers", 300);
await viewer.press("Scatter");
await viewer.until(({ walkers }) => walkers === 500);
await measureCrowd("500 walkers who stroll in the village");
await viewer.click([60, 0, 24]);
await measureCrowd("500 walkers who throng through its gate");
await viewer.press("Clear");

const folder = mkdtempSync(join(tmpdir(), "underfoot-"));
writeFileSync(join(folder, "hills.obj"), hillsObj(708, 0.5));
const start = performance.now();
const seconds = () => ((performance.now() - start) / 1000).toFixed(1);
await viewer.page.locator("input[type=file]").setInputFiles(join(folder, "hills.obj"));
const { level } = await viewer.until(({ level }) => level.name === "hills.obj");
console.log(`${level.triangles} triangles: read after ${seconds()} s`);
const { bake } = await viewer.baked();
console.log(
  `${bake.polygons} polygons: ready after ${seconds()} s, of which ${(bake.milliseconds / 1000).toFixed(1)} s baking`,
);
rmSync(folder, { recursive: true });
await viewer.stop();
