//! Underfoot as an add-on for Godot 4. It uses only the library's public API.
//!
//! | Part | Files |
//! |---|---|
//! | The world node, its frame and its queries | `world`, `distance_field` |
//! | What it follows in the scene | `geometry`, `area`, `inbox` |
//! | The nodes that join it | `members`, `agent`, `link`, `obstacle` |
//! | The library's side | `navigation`, `slots` |
//! | Godot's worker pool | `baker`, `parallel`, `tasks` |
//! | The rest | `drawing`, `export`, `convert`, `errors` |
//!
//! Scripts may override a node's virtual methods, and may do anything in a signal's handler. So the nodes go by
//! notifications, and emit signals only while none of them is borrowed.

mod agent;
mod area;
mod baker;
mod convert;
mod distance_field;
mod drawing;
mod errors;
mod export;
mod geometry;
mod inbox;
mod link;
mod members;
mod navigation;
mod obstacle;
mod parallel;
mod slots;
mod tasks;
mod world;

use godot::prelude::*;

struct Underfoot;

// SAFETY: the nodes keep to the threads that Godot allows, and no task outlives the add-on.
#[gdextension]
unsafe impl ExtensionLibrary for Underfoot {
    fn on_stage_init(stage: InitStage) {
        if stage == InitStage::Scene {
            errors::connect_log();
        }
    }

    fn on_stage_deinit(stage: InitStage) {
        if stage == InitStage::Scene {
            tasks::wait_for_orphans();
        }
    }
}
