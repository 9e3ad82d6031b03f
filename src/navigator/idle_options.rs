//! Names in the log each option that is set and has no effect.

use super::options::NavigatorOptions;
use crate::log;
use crate::navmesh::AgentOptions;

/// Lists the named fields in which two sets of options differ.
macro_rules! differing {
    ($first:expr, $second:expr, $($field:ident $(as $name:literal)?),+) => {
        [$(($first.$field != $second.$field, [$($name,)? stringify!($field)][0])),+]
            .into_iter()
            .filter_map(|(differs, name)| differs.then_some(name))
    };
}

fn warn(names: impl Iterator<Item = &'static str>, reason: &str) {
    names.for_each(|name| log::emit(log::Level::Warning, format_args!("{name} has no effect {reason}")));
}

fn of_recast(options: &NavigatorOptions) -> impl Iterator<Item = &'static str> {
    let default = NavigatorOptions::default();
    differing!(options, default, partition, region_merge_size, filter_ledges as "skip_ledge_filter",
        filter_low_ceilings as "skip_low_ceiling_filter")
}

pub(super) fn warn_of_navigator(options: &NavigatorOptions) {
    let default = NavigatorOptions::default();
    if !options.pin_voxels {
        warn(of_recast(options), "without pin_voxels");
    }
    if options.store_path.is_none() || options.store_read_only {
        warn(differing!(options, default, store_max_bytes), "without a store_path that is written to");
    }
    if options.store_path.is_none() && options.store.is_none() {
        warn(differing!(options, default, store_read_only), "without a store");
    }
}

pub(super) fn warn_of_loaded(options: &NavigatorOptions) {
    let default = NavigatorOptions::default();
    let names = differing!(options, default, worker_threads, cell_height, region_min_size, edge_max_length, edge_max_error,
        vertices_per_polygon, detail_sample_distance, detail_max_error, filter_low_obstacles as "skip_low_obstacle_filter",
        cache_bytes, pin_voxels, tile_budget, bake_interval, store_path, store_max_bytes, store, store_read_only);
    warn(names.chain(of_recast(options)), "on a loaded navigator, which bakes nothing");
}

pub(super) fn warn_of_agent(options: &AgentOptions) {
    if !options.drops_or_jumps() {
        warn(differing!(options, AgentOptions::default(), jump_area), "without max_drop, max_jump or max_jump_up");
    }
}
