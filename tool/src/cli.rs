//! The command line.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use underfoot::{AgentOptions, NavigatorOptions, UpAxis, WorldOptions};
use underfoot_level::ReadOptions;

use crate::level::Source;
use crate::report::Format;
use crate::settings::{Options, Settings, parse_area, parse_unit};
use crate::share::Share;
use crate::{bake, check, merge, save};

const AFTER_HELP: &str = "\
Examples:
  underfoot check level.glb --agent radius=0.4,height=1.8,max_climb=0.4 --picture level.png
  underfoot check level.obj --up z --unit inches --points spawns.txt
  underfoot bake level.obj --store share3 --part 3/8
  underfoot merge share1 share2 share3 --store tiles
  underfoot save rock.gltf

Exit codes:
  0  Success
  1  A tile failed to bake, an agent has no navmesh, or a point cannot be reached
  2  The command line or a setting is wrong
  3  A file cannot be read or written";
const HELP_WIDTH: usize = 76;

pub enum Task {
    Check(check::Task),
    Bake(bake::Task),
    Merge(merge::Task),
    Save(save::Task),
}

fn path(name: &'static str, value_name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).value_name(value_name).value_parser(value_parser!(PathBuf)).help(help)
}

fn options<T: Options>(name: &'static str, summary: &str) -> Arg {
    let mut lines: Vec<String> = vec![summary.into(), String::new()];
    for word in T::names().split_inclusive(' ') {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() <= HELP_WIDTH => *line += word,
            _ => lines.push(word.into()),
        }
    }
    let help: String = lines.iter().map(|line| line.trim_end()).collect::<Vec<&str>>().join("\n");
    // The defaults depend on the unit, so the list is only checked here.
    let checked = |list: &str| T::default().with(list).map(|_| list.to_owned());
    Arg::new(name).long(name).value_name("NAME=VALUE,...").value_parser(checked).help(help).help_heading("Settings")
}

fn subcommand(name: &'static str, input: &'static str, about: &'static str) -> Command {
    let axis = PossibleValuesParser::new(["y", "z"]).map(|axis| if axis == "z" { UpAxis::Z } else { UpAxis::Y });
    Command::new(name).about(about).next_line_help(true).args([
        path("input", input, "An .obj, .gltf or .glb file, or a saved mesh (.ufmesh)").required(true),
        Arg::new("up").long("up").value_name("AXIS").value_parser(axis).help("Which way is up in the file. Default: y"),
        Arg::new("scene").long("scene").value_name("SCENE").help("Which scene of a glTF file, by its name or number"),
        Arg::new("area")
            .long("area")
            .value_name("NAME=AREA")
            .value_parser(parse_area)
            .action(ArgAction::Append)
            .help("Give a group, node or material an area, from 0 (not walkable) to 63. Repeat it for more"),
        json_flag(),
    ])
}

fn json_flag() -> Arg {
    Arg::new("json").long("json").action(ArgAction::SetTrue).help("Print the report as JSON")
}

fn settings_flags() -> [Arg; 4] {
    [
        Arg::new("unit").long("unit").value_name("UNIT").value_parser(parse_unit).help(
            "The file's unit: metres, centimetres, millimetres, inches, feet, or its length in metres.\nAn agent's lengths are in it too. Default: metres",
        ),
        options::<AgentOptions>("agent", "An agent's size, as in uf_agent_options. Repeat it for more agents:")
            .action(ArgAction::Append),
        options::<WorldOptions>("world", "Cells and tiles, as in uf_world_options:"),
        options::<NavigatorOptions>("navigator", "How tiles are baked, as in uf_navigator_options:"),
    ]
}

fn command() -> Command {
    let height = |text: &str| text.parse().ok().filter(|height: &f32| !height.is_nan()).ok_or("it must be a number");
    let cut = Arg::new("cut").long("cut").value_name("HEIGHT").value_parser(height).allow_negative_numbers(true);
    let check = subcommand("check", "LEVEL", "Bake a level, and report its islands, failed tiles, memory and speed")
        .arg(
            path("points", "FILE", "Lines of `name x y z`. Say which cannot be reached from the first, and why")
                .long("points"),
        )
        .arg(path("picture", "FILE", "Draw the level and the first agent's navmesh, as a PNG").long("picture"))
        .arg(
            cut.requires("picture")
                .help("Draw nothing above this. Default: a height that shows the main island, if it is hidden"),
        )
        .arg(path("glb", "FILE", "Write the level, its navmeshes and their links, for Blender").long("glb"))
        .args(settings_flags());
    let store = path("store", "DIR", "The store's folder, which is made if it is missing").long("store");
    let part = Arg::new("part").long("part").value_name("I/N").value_parser(Share::parse).conflicts_with("navmesh");
    let bake = subcommand("bake", "LEVEL", "Fill a tile store or save a navmesh, so that the game need not bake")
        .arg(store.clone().required_unless_present("navmesh"))
        .arg(path("navmesh", "FILE", "Save every agent's whole navmesh, for uf_navigator_load").long("navmesh"))
        .arg(part.help("Bake only one of N equal shares, from 1/N to N/N"))
        .args(settings_flags());
    let merge = Command::new("merge").about("Copy the tiles of some stores into one").next_line_help(true).args([
        path("sources", "FROM", "The stores to copy from").required(true).num_args(1..),
        store.required(true),
        json_flag(),
    ]);
    let output = path("output", "FILE", "Where to write it. Default: MESH, with the ending .ufmesh");
    let save = subcommand("save", "MESH", "Write a file's triangles as one saved mesh, for uf_mesh_load")
        .arg(output.long("output").short('o'));
    Command::new("underfoot")
        .version(env!("CARGO_PKG_VERSION"))
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .after_help(AFTER_HELP)
        .subcommand_required(true)
        .arg_required_else_help(true)
        .subcommands([check, bake, merge, save])
}

fn settings(matches: &mut ArgMatches, unit: Option<f32>) -> Settings {
    fn filled<T: Options>(defaults: T, list: Option<String>) -> T {
        defaults.with(&list.unwrap_or_default()).expect("the list has been checked")
    }
    let mut world: WorldOptions = filled(WorldOptions::default(), matches.remove_one("world"));
    world.metres_per_unit = unit.unwrap_or(1.0);
    let agent = |list: Option<String>| filled(AgentOptions::in_unit(world.metres_per_unit), list);
    Settings {
        world,
        navigator: filled(NavigatorOptions::default(), matches.remove_one("navigator")),
        agents: matches
            .remove_many("agent")
            .map_or_else(|| vec![agent(None)], |lists| lists.map(Some).map(agent).collect()),
    }
}

fn source(matches: &mut ArgMatches, unit: Option<f32>) -> Source {
    let areas: Vec<(String, u8)> = matches.remove_many("area").into_iter().flatten().collect();
    let options = ReadOptions { up: matches.remove_one("up"), scene: matches.remove_one("scene"), areas };
    Source { path: matches.remove_one("input").expect("it is required"), options, unit }
}

/// Ends the process if the command line is wrong, or asks for help.
pub fn parse() -> (Task, Format) {
    let (name, mut matches) = command().get_matches().remove_subcommand().expect("a subcommand is required");
    let format: Format = if matches.get_flag("json") { Format::Json } else { Format::Text };
    let unit: Option<f32> = matches.try_remove_one("unit").unwrap_or_default();
    let task: Task = match name.as_str() {
        "check" => Task::Check(check::Task {
            source: source(&mut matches, unit),
            settings: settings(&mut matches, unit),
            points: matches.remove_one("points"),
            picture: matches.remove_one("picture"),
            cut: matches.remove_one("cut"),
            glb: matches.remove_one("glb"),
        }),
        "bake" => Task::Bake(bake::Task {
            source: source(&mut matches, unit),
            settings: settings(&mut matches, unit),
            store: matches.remove_one("store"),
            navmesh: matches.remove_one("navmesh"),
            share: matches.remove_one("part").unwrap_or(Share::WHOLE),
        }),
        "merge" => Task::Merge(merge::Task {
            sources: matches.remove_many("sources").into_iter().flatten().collect(),
            store: matches.remove_one("store").expect("it is required"),
        }),
        _ => Task::Save(save::Task { source: source(&mut matches, None), output: matches.remove_one("output") }),
    };
    (task, format)
}
