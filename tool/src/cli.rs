//! The command line.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use underfoot::{AgentOptions, NavigatorOptions, UpAxis, WorldOptions};

use crate::level::Source;
use crate::report::Format;
use crate::settings::{Options, Settings};
use crate::share::Share;
use crate::{bake, check, save};

const AFTER_HELP: &str = "\
Examples:
  underfoot check level.glb --agent radius=0.4,height=1.8,max_climb=0.4 --picture level.png
  underfoot bake level.obj --store tiles --part 3/8
  underfoot save rock.gltf

Exit codes:
  0  Success
  1  A tile failed to bake, or an agent has no navmesh
  2  The command line or a setting is wrong
  3  A file cannot be read or written";
const HELP_WIDTH: usize = 76;

pub enum Task {
    Check(check::Task),
    Bake(bake::Task),
    Save(save::Task),
}

fn path(name: &'static str, value_name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).value_name(value_name).value_parser(value_parser!(PathBuf)).help(help)
}

fn options<T: Options + Clone + Send + Sync>(name: &'static str, summary: &str) -> Arg {
    let mut lines: Vec<String> = vec![summary.into(), String::new()];
    for word in T::names().split_inclusive(' ') {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() <= HELP_WIDTH => *line += word,
            _ => lines.push(word.into()),
        }
    }
    let help: String = lines.iter().map(|line| line.trim_end()).collect::<Vec<&str>>().join("\n");
    Arg::new(name).long(name).value_name("NAME=VALUE,...").value_parser(T::parse).help(help).help_heading("Settings")
}

fn subcommand(name: &'static str, input: &'static str, about: &'static str) -> Command {
    let axis = PossibleValuesParser::new(["y", "z"]).map(|axis| if axis == "z" { UpAxis::Z } else { UpAxis::Y });
    Command::new(name).about(about).next_line_help(true).args([
        path("input", input, "An .obj, .gltf or .glb file, or a saved mesh (.ufmesh)").required(true),
        Arg::new("up").long("up").value_name("AXIS").value_parser(axis).help("Which way is up in the file. Default: y"),
        Arg::new("json").long("json").action(ArgAction::SetTrue).help("Print the report as JSON"),
    ])
}

fn settings_flags() -> [Arg; 3] {
    [
        options::<AgentOptions>("agent", "An agent's size, as in uf_agent_options. Repeat it for more agents:")
            .action(ArgAction::Append),
        options::<WorldOptions>("world", "Units and tiles, as in uf_world_options:"),
        options::<NavigatorOptions>("navigator", "How tiles are baked, as in uf_navigator_options:"),
    ]
}

fn command() -> Command {
    let check = subcommand("check", "LEVEL", "Bake a level, and report its islands, failed tiles, memory and speed")
        .arg(path("picture", "FILE", "Draw the level and the first agent's navmesh, as a PNG").long("picture"))
        .arg(path("glb", "FILE", "Write the level, its navmeshes and their links, for Blender").long("glb"))
        .args(settings_flags());
    let part = Arg::new("part").long("part").value_name("I/N").value_parser(Share::parse);
    let bake = subcommand("bake", "LEVEL", "Fill a tile store on all cores, so that the game need not bake")
        .arg(path("store", "DIR", "The store's folder, which is made if it is missing").long("store").required(true))
        .arg(part.help("Bake only one of N equal shares, from 1/N to N/N"))
        .args(settings_flags());
    let output = path("output", "FILE", "Where to write it. Default: MESH, with the ending .ufmesh");
    let save = subcommand("save", "MESH", "Write a file's triangles as one saved mesh, for uf_mesh_load")
        .arg(output.long("output").short('o'));
    Command::new("underfoot")
        .version(env!("CARGO_PKG_VERSION"))
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .after_help(AFTER_HELP)
        .subcommand_required(true)
        .arg_required_else_help(true)
        .subcommands([check, bake, save])
}

fn settings(matches: &mut ArgMatches) -> Settings {
    Settings {
        world: matches.remove_one("world").unwrap_or_default(),
        navigator: matches.remove_one("navigator").unwrap_or_default(),
        agents: matches.remove_many("agent").map_or_else(|| vec![AgentOptions::default()], Iterator::collect),
    }
}

/// Ends the process if the command line is wrong, or asks for help.
pub fn parse() -> (Task, Format) {
    let (name, mut matches) = command().get_matches().remove_subcommand().expect("a subcommand is required");
    let format: Format = if matches.get_flag("json") { Format::Json } else { Format::Text };
    let source = Source { path: matches.remove_one("input").expect("it is required"), up: matches.remove_one("up") };
    let task: Task = match name.as_str() {
        "check" => Task::Check(check::Task {
            source,
            settings: settings(&mut matches),
            picture: matches.remove_one("picture"),
            glb: matches.remove_one("glb"),
        }),
        "bake" => Task::Bake(bake::Task {
            source,
            settings: settings(&mut matches),
            store: matches.remove_one("store").expect("it is required"),
            share: matches.remove_one("part").unwrap_or(Share::WHOLE),
        }),
        _ => Task::Save(save::Task { source, output: matches.remove_one("output") }),
    };
    (task, format)
}
