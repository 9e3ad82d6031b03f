// Units of length, and numbers as the page writes them.

import type { Agent } from "../model.ts";

export interface Unit {
  /** As the command's --unit takes it. */
  name: string;
  symbol: string;
  metres: number;
}

export const UNITS: Unit[] = [
  { name: "metres", symbol: "m", metres: 1 },
  { name: "centimetres", symbol: "cm", metres: 0.01 },
  { name: "millimetres", symbol: "mm", metres: 0.001 },
  { name: "inches", symbol: "in", metres: 0.0254 },
  { name: "feet", symbol: "ft", metres: 0.3048 },
];

export function unitOf(metres: number): Unit {
  return UNITS.find((unit) => Math.abs(unit.metres / metres - 1) < 1e-6) ?? { name: `${metres}`, symbol: "u", metres };
}

export function rounded(value: number, digits = 4): number {
  return Number(value.toPrecision(digits));
}

/** The numbers that are shown, baked with and copied: the same ones, so that a host gets the same tiles. */
export function agentInUnits(agent: Agent, metresPerUnit: number): Agent {
  const convert = ([name, value]: [string, number]) => [
    name,
    rounded(name === "max_slope_degrees" ? value : value / metresPerUnit),
  ];
  return Object.fromEntries(Object.entries(agent).map(convert)) as Agent;
}

export function figure(value: number, digits = 3): string {
  const options =
    Math.abs(value) >= 10 ** (digits - 1) ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: digits };
  return value.toLocaleString("en", options);
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

export function duration(milliseconds: number): string {
  if (milliseconds < 1) return `${figure(milliseconds * 1000, 2)} µs`;
  return milliseconds < 1000 ? `${figure(milliseconds, 2)} ms` : `${figure(milliseconds / 1000, 2)} s`;
}
