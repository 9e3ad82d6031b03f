// The settings, as the command's flags and as C++.

import { type Agent, type Box, GROUND_AREA, LINK_AREA, type Link } from "../model.ts";
import { Frame } from "../stage/frame.ts";
import type { Level, State } from "./state.ts";
import { agentInUnits, rounded, unitOf } from "./units.ts";

const DEFAULT_TILE_SIZE = 64;

/** Those that are not off. */
function agentFields(agent: Agent, { metresPerUnit }: Level): [string, number][] {
  const fields = Object.entries(agentInUnits(agent, metresPerUnit)) as [string, number][];
  return fields.filter(([name, value]) => value !== 0 || !/drop|jump/.test(name));
}

/** For a POSIX shell. */
function shellWord(name: string): string {
  const path = name.startsWith("-") ? `./${name}` : name;
  return /^[\w./-]+$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`;
}

export function asFlags({ agent }: State, level: Level): string {
  const words = [
    "underfoot check",
    shellWord(level.name),
    "--up",
    level.up,
    "--unit",
    unitOf(level.metresPerUnit).name,
  ];
  words.push(
    "--agent",
    agentFields(agent, level)
      .map((field) => field.join("="))
      .join(),
  );
  if (level.tileSize !== DEFAULT_TILE_SIZE) words.push(`--world tile_size=${level.tileSize}`);
  return words.join(" ");
}

/** An octal escape ends after three digits, whatever follows it. A question mark could start a trigraph. */
function cppString(text: string): string {
  const escape = (character: string) => `\\${character.charCodeAt(0).toString(8).padStart(3, "0")}`;
  return `"${text.replace(/[^ -~\u0080-\uffff]|["\\?]/g, escape)}"`;
}

function float(value: number): string {
  const text = `${rounded(Math.abs(value) < 1e-9 ? 0 : value, 7)}`;
  return /[.e]/.test(text) ? `${text}F` : `${text}.0F`;
}

const floats = (values: number[]) => `{${values.map(float).join(", ")}}`;
const checked = (call: string) => `if (uf_status status = ${call}) return status;`;

const isObj = ({ name }: Level) => /\.obj$/i.test(name);

function levelLines(level: Level): string[] {
  if (!isObj(level)) return ["// Add the level's meshes to the world here. `underfoot save` makes one of a glTF file."];
  return [
    "uf::Mesh level;",
    checked(`level.load_obj(${cppString(level.name)}, &mesh_options)`),
    checked("world.add_object(0, level, uf::translation(0, 0, 0))"),
  ];
}

function boxLines(boxes: Box[], frame: Frame): string[] {
  const add = (box: Box) => [
    `object.usage = ${box.kind === "volume" ? "UF_USAGE_AREA_VOLUME" : "UF_USAGE_ALL"};`,
    `object.area = ${box.area};`,
    `const uf_transform ${box.kind}_${box.id}{${floats(frame.rows(box))}};`,
    checked(`world.add_object(${box.id}, cube, ${box.kind}_${box.id}, &object)`),
  ];
  const start = ["uf::Mesh cube;", checked("cube.create_box({1, 1, 1}, &mesh_options)")];
  start.push("auto object = uf::defaults<uf_object_options>();", "object.movable = true;");
  return boxes.length === 0 ? [] : [...start, ...boxes.flatMap(add)];
}

function linkLines(links: Link[]): string[] {
  const add = ({ id, start, end, oneWay }: Link) => [
    `link.one_way = ${oneWay};`,
    checked(`navigator.add_link(${id}, ${floats(start)}, ${floats(end)}, &link)`),
  ];
  return links.length === 0
    ? []
    : ["auto link = uf::defaults<uf_link_options>();", `link.area = ${LINK_AREA};`, ...links.flatMap(add)];
}

/** The areas that ground or links have. */
export function areasInUse({ items, agent, level }: State): number[] {
  const volumes = items.flatMap((item) => (item.kind === "volume" ? [item.area] : []));
  const hasLinks = agent.max_drop + agent.max_jump + agent.max_jump_up > 0 || items.some(({ kind }) => kind === "link");
  return [
    ...new Set([
      ...[...volumes, ...(level?.areas ?? [])].filter((area) => area > 0 && area < GROUND_AREA),
      ...(hasLinks ? [LINK_AREA] : []),
      GROUND_AREA,
    ]),
  ].sort((first, second) => first - second);
}

export function asCpp(state: State, level: Level): string {
  const { agent, items, rules } = state;
  const boxes = items.filter((item) => item.kind !== "link");
  const paragraphs = [
    [
      "auto world_options = uf::defaults<uf_world_options>();",
      `world_options.up_axis = UF_UP_${level.up.toUpperCase()};`,
      `world_options.metres_per_unit = ${float(level.metresPerUnit)};`,
      `world_options.tile_size = ${level.tileSize};`,
      checked("world.create(&world_options)"),
      ...(isObj(level) || boxes.length > 0 ? ["const auto mesh_options = world.defaults<uf_mesh_options>();"] : []),
    ],
    levelLines(level),
    boxLines(boxes, new Frame(level)),
    [
      "auto size = world.defaults<uf_agent_options>();",
      ...agentFields(agent, level).map(([name, value]) => `size.${name} = ${float(value)};`),
      checked("navigator.create(world)"),
      checked("navigator.add_agent(agent, &size)"),
    ],
    linkLines(items.filter((item) => item.kind === "link")),
    [
      "paths = uf::defaults<uf_path_options>();",
      ...rules
        .filter(({ area }) => areasInUse(state).includes(area))
        .map(({ area, cost, closed }) =>
          closed ? `paths.excluded_areas |= 1ULL << ${area};` : `paths.area_costs[${area}] = ${float(cost)};`,
        ),
      "return navigator.wait();",
    ],
  ];
  const body = paragraphs
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.map((line) => `    ${line}\n`).join(""));
  const head = "uf_status set_up(uf::World& world, uf::Navigator& navigator, uint32_t& agent, uf_path_options& paths)";
  return `#include <underfoot.hpp>\n\n${head} {\n${body.join("\n")}}\n`;
}
