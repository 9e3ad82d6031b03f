// The page's end of a worker. Each level gets its own, so a file that fails in any way leaves the last level running,
// and a level that is closed gives all its memory back.

import type { Report } from "../model.ts";
import type { Requests } from "../worker/library.ts";
import type { Answer, Order } from "../worker/messages.ts";
import { embedded } from "./embedded.ts";

/** Ends the requests of a worker that is no longer wanted. */
export class Stopped extends Error {}

const workerUrl = URL.createObjectURL(new Blob([embedded.worker], { type: "text/javascript" }));

export async function compileLibrary(): Promise<WebAssembly.Module> {
  const packed = await fetch(`data:application/gzip;base64,${embedded.wasm}`);
  return WebAssembly.compile(await new Response(packed.body?.pipeThrough(new DecompressionStream("gzip"))).bytes());
}

export class Engine {
  onReport: (report: Report) => void;
  private readonly worker = new Worker(workerUrl);
  private readonly waiting = new Map<number, { resolve(reply: unknown): void; reject(error: Error): void }>();
  private tickets = 0;
  private end: Error | null = null;

  constructor(module: WebAssembly.Module, files: File[], onReport: (report: Report) => void) {
    this.onReport = onReport;
    this.worker.onmessage = ({ data }: MessageEvent<Answer>) => this.receive(data);
    this.worker.onerror = ({ message }) => this.receive({ kind: "crash", text: message });
    this.tell({ kind: "start", module, files });
  }

  tell(order: Order): void {
    this.worker.postMessage(order);
  }

  ask<Name extends keyof Requests>(
    name: Name,
    request: Parameters<Requests[Name]>[0],
  ): Promise<ReturnType<Requests[Name]>> {
    return new Promise((resolve, reject) => {
      if (this.end) return reject(this.end);
      this.waiting.set(++this.tickets, { resolve, reject });
      this.tell({ kind: "request", ticket: this.tickets, name, request });
    });
  }

  stop(cause: Error = new Stopped()): void {
    this.end = cause;
    this.worker.terminate();
    for (const { reject } of this.waiting.values()) reject(cause);
    this.waiting.clear();
  }

  private receive(answer: Answer): void {
    if (this.end) return;
    if (answer.kind === "reply" || answer.kind === "refusal") {
      const waiter = this.waiting.get(answer.ticket);
      this.waiting.delete(answer.ticket);
      return answer.kind === "reply" ? waiter?.resolve(answer.reply) : waiter?.reject(new Error(answer.text));
    }
    if (answer.kind === "crash") this.stop(new Error(answer.text));
    this.onReport(answer);
  }
}
