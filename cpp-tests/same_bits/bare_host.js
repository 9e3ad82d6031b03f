// Runs the seeded run as a module for wasm32-unknown-unknown, and gives it all that it imports.
//
//   node bare_host.js MODULE               prints its hashes
//   node bare_host.js FIRST SECOND ROUNDS  runs two modules in turn, and prints each stage's least time in each
"use strict";
const { readFileSync } = require("node:fs");

function run(module) {
    const stages = [];
    const costs = [];
    let start;
    const text = (address) => {
        const bytes = Buffer.from(exports.memory.buffer, address);
        return bytes.toString("utf8", 0, bytes.indexOf(0));
    };
    const env = {
        start_clock: () => void (start = process.threadCpuUsage()),
        stop_clock(stage, items) {
            const { user, system } = process.threadCpuUsage(start);
            const cost = (costs[stage] ??= { microseconds: 0, items: 0 });
            cost.microseconds += user + system;
            cost.items += items;
        },
        report(name, hash, found) {
            const digits = BigInt.asUintN(64, hash).toString(16).padStart(16, "0");
            stages.push({ name: text(name), digits, found, ...costs[stages.length] });
        },
        fail(message) {
            throw new Error(text(message));
        },
    };
    const { exports } = new WebAssembly.Instance(module, { env });
    exports.main();
    return stages;
}

const [first, second, rounds] = process.argv.slice(2);
const load = (path) => new WebAssembly.Module(readFileSync(path));
if (second === undefined) {
    for (const { name, digits, found } of run(load(first))) console.log(name, digits, found);
} else {
    const modules = [first, second].map(load);
    const runs = Array.from({ length: Number(rounds) }, () => modules.map(run));
    console.log(`Microseconds of CPU time for one item: ${first}, ${second}, and their ratio`);
    runs[0][0].forEach(({ name, items }, stage) => {
        if (!items) return;
        const [a, b] = [0, 1].map((side) => Math.min(...runs.map((pair) => pair[side][stage].microseconds)) / items);
        console.log(name.padEnd(16), ...[a, b, a / b].map((figure) => figure.toFixed(3).padStart(10)));
    });
}
