// The built page in headless Chromium, from file:// and with no network, worked as a person works it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { type Browser, chromium, type Page } from "playwright-core";
import type { State } from "../src/app/state.ts";
import type { Vec3 } from "../src/model.ts";

const PAGE = new URL("../../build-viewer/underfoot.html", import.meta.url);
const FLAGS = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-quic"];

export type Files = Record<string, string | Buffer>;

export class Viewer {
  /** Errors in the console, and requests for anything but the page itself. */
  readonly faults: string[] = [];

  private constructor(
    private readonly browser: Browser,
    readonly page: Page,
  ) {}

  static async start(viewport = { width: 1200, height: 720 }): Promise<Viewer> {
    const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
    const browser = await chromium.launch({ executablePath, args: FLAGS });
    const permissions = ["clipboard-read", "clipboard-write"];
    const viewer = new Viewer(browser, await browser.newPage({ viewport, offline: true, permissions }));
    const { page, faults } = viewer;
    page.setDefaultTimeout(90_000);
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    page.on(
      "request",
      (request) => request.url() === PAGE.href || /^(blob|data):/.test(request.url()) || faults.push(request.url()),
    );
    await page.goto(PAGE.href);
    return viewer;
  }

  async stop(): Promise<void> {
    await this.browser.close();
    assert.deepEqual(this.faults, []);
  }

  state(): Promise<State> {
    return this.page.evaluate(() => window.viewer.state);
  }

  /** The condition runs in the page, so it can use nothing from outside but `argument`. */
  async until<Argument>(holds: (state: State, argument: Argument) => unknown, argument?: Argument): Promise<State> {
    const condition = `(${holds})(window.viewer.state, ${JSON.stringify(argument)})`;
    for (const end = Date.now() + 90_000; !(await this.page.evaluate(condition)); await this.page.waitForTimeout(50)) {
      assert.ok(Date.now() < end, `never came to hold: ${holds}\n${JSON.stringify((await this.state()).notices)}`);
    }
    return this.state();
  }

  baked(): Promise<State> {
    return this.until(({ bake, progress, opening }) => bake && !progress && opening === null);
  }

  /** Does something that bakes the whole level again, and waits for that. */
  async rebaking(act: () => Promise<unknown>): Promise<State> {
    await this.page.evaluate(() => window.viewer.store.set({ bake: null, notices: [] }));
    await act();
    return this.until(
      ({ bake, progress, opening, notices }) => !progress && opening === null && (bake || notices.length),
    );
  }

  /** Gives the state once the files have opened, or have been refused. */
  drop(files: Files): Promise<State> {
    const encoded = Object.entries(files).map(([name, bytes]) => [name, Buffer.from(bytes).toString("base64")]);
    return this.rebaking(() =>
      this.page.evaluate((files) => {
        const dataTransfer = new DataTransfer();
        for (const [name, text] of files) {
          dataTransfer.items.add(new File([Uint8Array.from(atob(text), (byte) => byte.charCodeAt(0))], name));
        }
        document.querySelector("canvas").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
      }, encoded),
    );
  }

  press(name: string): Promise<void> {
    return this.page.getByRole("button", { name, exact: true }).click();
  }

  async type(name: string, value: number): Promise<void> {
    const box = this.page.getByRole("spinbutton", { name, exact: true }).first();
    await box.fill(`${value}`);
    await box.blur();
  }

  fact(name: string): Promise<string> {
    return this.page.locator(`output[aria-label="${name}"]`).innerText();
  }

  /** Where a point of the level is in the window. */
  onScreen(point: Vec3): Promise<[number, number]> {
    return this.page.evaluate((point): [number, number] => {
      const { clientX, clientY } = window.viewer.stage.project(window.viewer.open.frame.toStage(point));
      return [clientX, clientY];
    }, point);
  }

  async click(point: Vec3): Promise<void> {
    await this.page.mouse.click(...(await this.onScreen(point)));
  }

  async drag(from: Vec3, to: Vec3): Promise<void> {
    const [start, end] = [await this.onScreen(from), await this.onScreen(to)];
    await this.page.mouse.move(...start);
    await this.page.mouse.down();
    await this.page.mouse.move(...end, { steps: 3 });
    await this.page.mouse.up();
  }

  /** Red, green and blue, as they are on the screen at a point of the level. */
  async colourAt(point: Vec3): Promise<number[]> {
    const [x, y] = await this.onScreen(point);
    const picture = await this.page.screenshot({ clip: { x: x - 3, y: y - 3, width: 7, height: 7 } });
    return this.page.evaluate(
      async (bytes) => {
        const pen = new OffscreenCanvas(7, 7).getContext("2d");
        pen.drawImage(await createImageBitmap(new Blob([new Uint8Array(bytes)])), 0, 0);
        const { data } = pen.getImageData(0, 0, 7, 7);
        // The median, since a line may pass there.
        return [0, 1, 2].map((channel) => data.filter((_, at) => at % 4 === channel).sort()[24]);
      },
      [...picture],
    );
  }

  /** The walkers' and the capsule's feet as they are drawn, in the level's space. */
  feet(): Promise<{ walkers: Vec3[]; capsule: Vec3 | undefined }> {
    return this.page.evaluate(() => {
      const { walkers, capsule } = window.viewer.figures;
      const places = Array.from(
        { length: walkers.length / 4 },
        (_, at) => [...walkers.subarray(4 * at, 4 * at + 3)] as Vec3,
      );
      return { walkers: places, capsule: capsule?.feet };
    });
  }
}

export function assertNear(actual: number, expected: number, tolerance: number): void {
  assert.ok(Math.abs(actual - expected) <= tolerance, `${actual} is not within ${tolerance} of ${expected}`);
}
