//! The `underfoot` command: checks a level's navmesh, bakes it ahead, and saves meshes. docs/tool.md is its manual.

mod bake;
mod check;
mod cli;
mod failure;
mod files;
mod level;
mod merge;
mod navigators;
mod progress;
mod report;
mod save;
mod settings;
mod share;
mod text;
mod warnings;

use std::process::ExitCode;

use cli::Task;

fn main() -> ExitCode {
    let (task, format) = cli::parse();
    warnings::connect();
    match task {
        Task::Check(task) => report::finish(check::run(&task), format),
        Task::Bake(task) => report::finish(bake::run(&task), format),
        Task::Merge(task) => report::finish(merge::run(&task), format),
        Task::Save(task) => report::finish(save::run(&task), format),
    }
}
