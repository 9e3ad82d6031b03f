// Asks the worker again for the path, the finding and the BVH whenever their answers may have changed.

import type { Session } from "./session.ts";

/** Runs one call at a time. Of those that come meanwhile, only the last is run. */
export function latestOnly<Argument = void>(
  work: (argument: Argument) => Promise<unknown>,
): (argument: Argument) => void {
  let next: { argument: Argument } | null = null;
  let isBusy = false;
  const drain = async () => {
    for (isBusy = true; next;) {
      const { argument } = next;
      next = null;
      await work(argument);
    }
    isBusy = false;
  };
  return (argument) => {
    next = { argument };
    if (!isBusy) void drain();
  };
}

export function keepAnswersFresh(session: Session): void {
  const { store, stage } = session;

  const findPath = latestOnly(() =>
    session.attempt("No path was found", async ({ engine }) => {
      const { pathEnds, progress } = store.state;
      const [start, end] = pathEnds;
      const path = start && end && !progress ? await engine.ask("path", { start, end }) : null;
      if (store.state.pathEnds === pathEnds) store.set({ path });
    }),
  );
  store.watch(["pathEnds", "bake", "progress", "rules"], findPath);

  const explain = latestOnly(() =>
    session.attempt("That spot was not explained", async ({ engine }) => {
      const { spot, progress } = store.state;
      const finding = spot && !progress ? await engine.ask("explain", { position: spot }) : null;
      if (store.state.spot === spot) store.set({ finding });
    }),
  );
  store.watch(["spot", "bake", "progress", "rules"], explain);

  const listBoxes = latestOnly(() =>
    session.attempt("The BVH cannot be shown", async ({ engine }) => {
      if (!store.state.layers.bvh) return;
      const boxes = await engine.ask("bvh", { depth: store.state.bvhDepth });
      stage.bvh.show(boxes);
      stage.redraw();
      store.set({ bvh: { boxes: boxes.areLeaves.length, isCutShort: boxes.isCutShort } });
    }),
  );
  store.watch(["level", "items", "layers", "bvhDepth"], listBoxes);
}
