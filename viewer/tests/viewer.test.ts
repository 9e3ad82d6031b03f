import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import type { Vec3 } from "../src/model.ts";
import { assertNear, Viewer } from "./browser.ts";
import { hillsObj, yardGltf, yardObj } from "./levels.ts";

const WEST: Vec3 = [5, 0, 10];
const EAST: Vec3 = [20, 0, 10];
const PLATFORM: Vec3 = [25, 0.52, 15];

let viewer: Viewer;
before(async () => (viewer = await Viewer.start()));
after(() => viewer.stop());

const isBlue = ([red, green, blue]: number[]) => blue > green + 20 && green > red + 20;
const isAmber = ([red, , blue]: number[]) => red > blue + 30;
const isGrey = (colour: number[]) => Math.max(...colour) - Math.min(...colour) < 20 && Math.min(...colour) > 70;
const layer = (name: string) => viewer.page.getByRole("checkbox", { name, exact: true });
const verdict = () => viewer.page.locator(".verdict").first().innerText();
const pathIs = (status: string) => viewer.until(({ path }, status) => path?.status === status, status);

async function openYard(): Promise<void> {
  await viewer.drop({ "yard.obj": yardObj() });
  await viewer.press("Move");
}

async function askForPath(start: Vec3, end: Vec3) {
  await viewer.press("Path");
  await viewer.page.keyboard.press("Escape");
  await viewer.click(start);
  await viewer.until(({ pathEnds }) => pathEnds.length === 1);
  await viewer.click(end);
  return (await viewer.until(({ path }) => path)).path;
}

async function askWhy(spot: Vec3): Promise<string> {
  await viewer.press("Why?");
  await viewer.page.keyboard.press("Escape");
  await viewer.until(({ finding }) => !finding);
  await viewer.click(spot);
  await viewer.until(({ finding }) => finding);
  return verdict();
}

/** Moves the cut's slider to a share of the level's height. */
function cutAt(share: number): Promise<void> {
  return viewer.page.getByLabel("Cut height").fill(`${Math.round(1000 * share)}`);
}

test("it opens on the village, with a crowd that is walking", async () => {
  const { level, links } = await viewer.until(({ walkers }) => walkers === 200);
  assert.equal(level.name, "village.obj");
  assert.deepEqual(
    links.map(({ joined }) => joined),
    [true],
  );
  const { walkers: first } = await viewer.feet();
  await viewer.until(({ pace }) => pace.stepsPerSecond > 0);
  await viewer.page.waitForTimeout(2000);
  await viewer.press("Pause");
  const { walkers } = await viewer.feet();
  assert.ok(walkers.filter(([x, , z], at) => Math.hypot(x - first[at][0], z - first[at][2]) > 1).length > 150);
  await viewer.press("Resume");
});

test("each layer can be shown, and the legend follows", async () => {
  await openYard();
  const legend = () => viewer.page.getByLabel("Legend").innerText();
  assert.ok(isBlue(await viewer.colourAt(EAST)) && !isBlue(await viewer.colourAt(PLATFORM)));
  await layer("Islands").uncheck();
  assert.ok(isBlue(await viewer.colourAt(PLATFORM)));
  assert.doesNotMatch(await legend(), /Other islands/);
  await layer("Navmesh").uncheck();
  assert.ok(isGrey(await viewer.colourAt(EAST)));

  const picture = () => viewer.page.screenshot({ clip: { x: 450, y: 200, width: 300, height: 300 } });
  for (const [name, entry] of [
    ["Tiles", /Tile edge/],
    ["BVH", /BVH node/],
    ["Level", /Level/],
  ] as const) {
    const before = await picture();
    await layer(name).click();
    if (name === "BVH") await viewer.until(({ bvh }) => bvh?.boxes > 1);
    assert.ok(!before.equals(await picture()), name);
    assert.equal(entry.test(await legend()), await layer(name).isChecked());
    await layer(name).click();
  }
  for (const name of ["Islands", "Navmesh"]) await layer(name).check();
});

test("the cut takes a roof away, for the eye and for clicks", async () => {
  await openYard();
  const underRoof: Vec3 = [5, 0, 2];
  assert.ok(!isBlue(await viewer.colourAt(underRoof)));
  assertNear((await askForPath(EAST, underRoof)).finding.points[2][1], 3.2, 0.3);
  await viewer.press("Clear");
  await cutAt(0.6);
  assert.ok(isBlue(await viewer.colourAt(underRoof)));
  assertNear((await askForPath(EAST, underRoof)).corners.at(-1)[1], 0, 0.1);
});

test("the camera orbits, looks round and flies", async () => {
  await openYard();
  const eye = () => viewer.page.evaluate(() => window.viewer.stage.camera.position.toArray());
  const [start, middle] = [await eye(), await viewer.onScreen([15, 0.5, 10])];
  const dragLeft = async () => {
    await viewer.page.mouse.move(700, 400);
    await viewer.page.mouse.down();
    await viewer.page.mouse.move(500, 400, { steps: 3 });
    await viewer.page.mouse.up();
  };
  await dragLeft();
  const orbited = await eye();
  assertNear(orbited[1], start[1], 1e-6);
  assert.ok(orbited[0] > start[0] + 10);
  assertNear((await viewer.onScreen([15, 0.5, 10]))[0], middle[0], 90);

  await viewer.page.keyboard.press("f");
  await viewer.press("Fly");
  await dragLeft();
  (await eye()).forEach((coordinate, axis) => assertNear(coordinate, start[axis], 1e-6));
  assert.ok(Math.abs((await viewer.onScreen([15, 0.5, 10]))[0] - middle[0]) > 100);
  await viewer.page.keyboard.press("w", { delay: 700 });
  assert.ok((await eye())[1] < start[1] - 1);
  await viewer.press("Orbit");
});

test("a path has its length and time, and one that ends short says why", async () => {
  await openYard();
  assert.equal((await askForPath(WEST, EAST)).status, "complete");
  assertNear(parseFloat(await viewer.fact("Length")), 15, 0.2);
  assertNear(parseFloat(await viewer.fact("Time to walk")), 5, 0.1);
  assert.match(await viewer.fact("Time to find"), /^[\d.]+ [µm]s$/);

  await viewer.drag(EAST, PLATFORM);
  await pathIs("partial");
  assert.match(await verdict(), /step of 0\.52, and max_climb is 0\.4/);
  await viewer.rebaking(() => viewer.type("Max climb", 0.8));
  await pathIs("complete");
  await viewer.rebaking(() => viewer.type("Max climb", 0.4));
});

test("a spot says why it has no navmesh, and names stay text", async () => {
  const name = "<img src=x onerror=alert(1)>";
  const { "yard.gltf": gltf, ...buffers } = yardGltf(name);
  assert.equal((await viewer.drop({ ...buffers, [`${name}.gltf`]: gltf })).level.objects, 6);
  assert.ok(isBlue(await viewer.colourAt(EAST)), "a mirrored floor faces up");
  assert.match(await askWhy(EAST), /has navmesh/);
  assert.match(await askWhy([9.65, 0, 15]), /wall 0\.1\d away.*radius.* 0\.4/);
  await cutAt(0.4);
  const text = await askWhy([3, 0, 17]);
  assert.match(text, /1\.2.*height.* 1\.8/);
  assert.ok(text.includes(name));
  assert.equal(await viewer.page.locator(".file").innerText(), `${name}.gltf`);
  assert.equal(await viewer.page.locator("img").count(), 0);
});

test("a door that is dragged into the doorway shuts it, and only its tiles bake again", async () => {
  await openYard();
  await askForPath(WEST, EAST);
  await viewer.press("Door");
  await viewer.click([14, 0, 15]);
  await viewer.type("Turn", 90);
  await viewer.until(({ items }) => items[0].turnDegrees === 90);
  await viewer.drag([14, 2.6, 15], [10, 2.6, 10]);
  await pathIs("partial");
  assert.match(await verdict(), /door 1/);
  assert.deepEqual((await viewer.state()).rebake.tiles, [{ x: 0, y: 0 }]);

  // The glow is timed, and a screenshot may be slow.
  await viewer.page.evaluate("performance.now = () => 0");
  await viewer.page.keyboard.press("Delete");
  await pathIs("complete");
  assert.ok(isAmber(await viewer.colourAt([16, 0, 4])) && isBlue(await viewer.colourAt([25, 0, 4])));
  await viewer.page.evaluate(() => delete performance.now);
});

test("a crate and a costly volume bend a path, and a link joins two islands", async () => {
  await openYard();
  await askForPath([13, 0, 5], [27, 0, 5]);
  await viewer.press("Crate");
  await viewer.click([20, 0, 5]);
  await viewer.until(({ path }) => path.corners.length > 2);
  await viewer.press("Remove");
  await viewer.until(({ path }) => path.corners.length === 2);

  await viewer.press("Volume");
  await viewer.click([20, 0, 5]);
  await viewer.page.getByRole("group", { name: "Area 1" }).waitFor();
  await viewer.type("Cost", 20);
  // Round two corners of a square of 5.
  const { path } = await viewer.until(({ path }) => path.corners.length > 2);
  assertNear(path.length, 5 + 2 * Math.hypot(4.5, 2.5), 0.4);
  await viewer.page.getByRole("group", { name: "Area 1" }).getByLabel("Closed").click();
  assert.match(await askWhy([20, 0, 5]), /area 1/i);

  assert.equal((await askForPath(WEST, PLATFORM)).status, "partial");
  await viewer.press("Link");
  await viewer.click([19, 0, 14]);
  await viewer.until(({ linkStart }) => linkStart);
  await viewer.click([23.5, 0.52, 14]);
  assert.equal((await pathIs("complete")).path.links, 1);
  await viewer.until(({ links }) => links[0]?.joined);
});

test("a crowd is spawned, and goes where it is sent", async () => {
  await openYard();
  await viewer.press("Crowd");
  await viewer.type("Walkers", 10);
  await viewer.click(WEST);
  await viewer.until(({ walkers }) => walkers === 10);
  await viewer.click(EAST);
  await viewer.until(() => window.viewer.figures.walkers.every((value, at) => at % 4 !== 3 || value === 1));
  for (const [x, , z] of (await viewer.feet()).walkers) assertNear(Math.hypot(x - EAST[0], z - EAST[2]), 0, 3);
  await viewer.press("Clear");
  await viewer.until(({ walkers }) => walkers === 0);
});

test("the capsule is stopped by a ledge, and jumps on to it", async () => {
  await openYard();
  await viewer.press("Walk");
  await viewer.click([25, 0, 19.2]);
  await viewer.until(({ capsuleFlags }) => capsuleFlags === 1);
  await viewer.page.evaluate(() => (window.viewer.stage.camera.rotation.y = 0));
  await viewer.page.keyboard.down("w");
  await viewer.until(({ capsuleFlags }) => capsuleFlags & 2);
  assertNear((await viewer.feet()).capsule[2], 18.4, 0.05);
  await viewer.page.keyboard.down("Space");
  await viewer.until(() => window.viewer.figures.capsule.feet[2] < 17.8);
  for (const key of ["w", "Space"]) await viewer.page.keyboard.up(key);
  await viewer.until(({ capsuleFlags }) => capsuleFlags === 1);
  assertNear((await viewer.feet()).capsule[1], 0.52, 0.03);
  await viewer.page.keyboard.press("Escape");
  await viewer.until(({ capsuleFlags }) => capsuleFlags === null);
});

test("a bake shows its progress, and questions are answered meanwhile", async () => {
  await viewer.drop({ "hills.obj": hillsObj(100, 2) });
  await viewer.type("Radius", 0.2);
  const midway = await viewer.page.evaluate(async () => {
    const { viewer } = window;
    while (!viewer.state.progress?.done) await new Promise((resolve) => setTimeout(resolve));
    const ground = await viewer.open.engine.ask("ground", { position: [0.1, 0, 0.1], above: 1, below: 1 });
    return { ground, progress: viewer.state.progress, text: document.querySelector(".notice").textContent };
  });
  assert.ok(midway.ground && midway.progress.done < midway.progress.total);
  assert.match(midway.text, /Baking \d+ of 1\d\d tiles/);
  await viewer.baked();

  const { agent, notices } = await viewer.rebaking(() => viewer.type("Radius", -1));
  assert.match(notices[0].text, /radius is -1/);
  assert.equal(agent.radius, 0.2);
  await openYard();
  await viewer.rebaking(() => viewer.type("Radius", 0.4));
});

test("a bad file is named with its cause, and the last level stays", async () => {
  await openYard();
  const cases = [
    [{ "<b>cut.obj": "v 0 0 0\nv 1 0 0\nv 0 0 1\nf 1 2 7\n" }, /<b>cut\.obj.*\b4\b.*\b7\b/],
    [{ "empty.obj": "" }, /empty\.obj.*is empty/],
    [{ "vast.obj": "v 0 0 0\nv 0 0 1e9\nv 1e9 0 0\nf 1 2 3\n" }, /past the limit of 1,048,576 tiles/],
    [{ "level.fbx": "Kaydara" }, /only \.obj/],
    [{ "yard.gltf": yardGltf("shelf")["yard.gltf"] }, /cube\.bin.*not among the files/],
    [{ "noise.glb": Buffer.from([1, 2, 3, 255]) }, /noise\.glb/],
  ] as const;
  for (const [files, cause] of cases) {
    assert.equal((await viewer.drop(files)).level.name, "yard.obj");
    assert.match(await viewer.page.getByRole("alert").locator("p").innerText(), cause);
  }
  assert.equal((await askForPath(WEST, EAST)).status, "complete");
});

test("another axis and unit give the same level, and the settings that are copied bake it too", async (context) => {
  const { islands: inMetres } = await viewer.drop({ "yard.obj": yardObj() });
  const name = `Bob's "yard" $HOME??).obj`;
  const obj = yardObj(([x, y, z]) => [100 * x, -100 * z, 100 * y]);
  await viewer.drop({ [name]: obj });
  await viewer.rebaking(() => viewer.page.getByLabel("Unit", { exact: true }).selectOption("0.01"));
  assert.notEqual((await viewer.rebaking(() => viewer.press("Y"))).islands.length, inMetres.length);
  const { islands } = await viewer.rebaking(() => viewer.press("Z"));
  assert.equal(islands.length, inMetres.length);
  assertNear(islands[0].surface / 100 ** 2, inMetres[0].surface, 2);

  const folder = mkdtempSync(join(tmpdir(), "underfoot-"));
  context.after(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, name), obj);
  const { UNDERFOOT_BUILD: build, PATH } = process.env;
  const env = { PATH: `${build}:${PATH}`, LD_LIBRARY_PATH: build, ROOT: join(import.meta.dirname, "../..") };
  const run = (command: string) => execFileSync("sh", ["-c", command], { cwd: folder, env, encoding: "utf8" });
  const copy = async (button: string) => {
    await viewer.press(button);
    await viewer.page.getByText("Copied to the clipboard").waitFor();
    await viewer.press("Close");
    return viewer.page.evaluate(() => navigator.clipboard.readText());
  };

  const flags = await copy("Copy flags");
  assert.match(flags, /--up z --unit centimetres --agent radius=40,height=180,max_climb=40/);
  const surfaces = [...run(flags).matchAll(/Island \d+: area ([\d.]+)/g)].map((match) => Number(match[1]));
  assert.equal(surfaces.length, islands.length);
  surfaces.forEach((surface, rank) => assertNear(surface, islands[rank].surface, 1));

  for (const [tool, point] of [
    ["Crate", [1500, -500, 0]],
    ["Volume", [2400, -500, 0]],
  ] as [string, Vec3][]) {
    await viewer.page.evaluate(() => window.viewer.store.set({ rebake: null }));
    await viewer.press(tool);
    await viewer.click(point);
    await viewer.until(({ rebake }) => rebake);
  }
  await viewer.type("Cost", 3);
  await viewer.press("Link");
  for (const point of [
    [1900, -1400, 0],
    [2400, -1400, 52],
  ] as Vec3[])
    await viewer.click(point);
  const { polygons } = (await viewer.until(({ links }) => links.length === 1)).bake;
  const main = `
    #include <cstdio>
    int main() {
        uf::World world; uf::Navigator navigator; uint32_t agent = 0; uf_path_options paths; uf_navigator_stats stats{};
        if (set_up(world, navigator, agent, paths) || navigator.get_stats(stats)) return 1;
        std::printf("%d %d %g", int(stats.polygons), int(stats.links), paths.area_costs[1]);
    }`;
  writeFileSync(join(folder, "host.cpp"), (await copy("Copy C++")) + main);
  run('c++ -std=c++17 -Wall -Wextra -Werror -I"$ROOT/include" host.cpp -L"$LD_LIBRARY_PATH" -lunderfoot -o host');
  assert.equal(run("./host"), `${polygons} 1 3`);
});

test("the notices of what is in the page travel with it", async () => {
  await viewer.press("Help");
  const notices = await viewer.page.locator("dialog pre").textContent();
  for (const words of [/three\.js authors/, /Jason Miller/, /tobj/, /serde_json/, /Apache License/])
    assert.match(notices, words);
  await viewer.press("Close");
});
