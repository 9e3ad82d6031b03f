// The worker. It holds one level, from its opening until the next has opened.

import { messageOf } from "../model.ts";
import { Library, Refusal } from "./library.ts";
import type { Answer, Order } from "./messages.ts";
import { Simulation } from "./simulation.ts";

let simulation: Simulation;

function answer(message: Answer): void {
  postMessage(message);
}

function obey(order: Order): void {
  switch (order.kind) {
    case "start":
      simulation = new Simulation(
        new Library(order.module, order.files, (text) => answer({ kind: "warning", text })),
        answer,
      );
      return;
    case "request":
      return answer({ kind: "reply", ticket: order.ticket, reply: simulation.request(order.name, order.request) });
    case "pause":
      return simulation.pause(order.isPaused);
    case "placeCapsule":
      return simulation.placeCapsule(order.feet, order.level);
    case "steer":
      return simulation.steer(order);
  }
}

onmessage = ({ data: order }: MessageEvent<Order>) => {
  try {
    obey(order);
  } catch (error) {
    const text = messageOf(error);
    const isRefusal = error instanceof Refusal && order.kind === "request";
    answer(isRefusal ? { kind: "refusal", ticket: order.ticket, text } : { kind: "crash", text });
  }
};
