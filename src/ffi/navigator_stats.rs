//! What a navigator has done and holds, and which tiles failed.

use std::ffi::c_char;

use super::navigator::uf_navigator;
use super::options::{Growable, write_sized};
use super::pointers::{Handle, output, output_array};
use super::status::{guard, status_of, uf_status};
use super::tiles::uf_tile;
use crate::error::{Error, ErrorKind};
use crate::navigator::BakeFailure;

/// Counts over all agents, in which a shared navmesh counts once. Those of jobs and bakes run from the navigator's
/// creation.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct uf_navigator_stats {
    /// The size that was passed to uf_navigator_get_stats.
    pub struct_size: u32,
    /// Agents, also those that share a navmesh.
    pub agents: u32,
    /// Off-mesh links.
    pub links: u64,
    /// Tiles that have a navmesh.
    pub tiles: u64,
    /// Polygons in those tiles.
    pub polygons: u64,
    /// Tiles whose last bake failed.
    pub failed_tiles: u64,
    /// Jobs that wait. A job is one tile, for every agent.
    pub queued_jobs: u64,
    /// Jobs that some thread is running.
    pub running_jobs: u64,
    /// Jobs that have ended.
    pub finished_jobs: u64,
    /// Tiles that were baked, in whole or in part. Each agent's tile counts.
    pub bakes: u64,
    /// Those among the bakes that reused the static geometry's voxels.
    pub partial_bakes: u64,
    /// Tiles that came from the cache and needed no bake.
    pub cache_hits: u64,
    /// What the cache holds.
    pub cache_bytes: u64,
    /// All that the navigator holds between bakes: navmeshes, cache, search memory and queue. The world is apart.
    pub memory_bytes: u64,
    /// Tiles that came from a store and needed no bake.
    pub store_hits: u64,
    /// Tiles that were written to a store.
    pub store_writes: u64,
    /// Times that a store could not be read or written, or gave a damaged tile. The log has the causes.
    pub store_failures: u64,
    /// Decks that are away from a berth.
    pub decks_under_way: u64,
    /// Tiles that were baked in decks' own frames. Of the other counts, only jobs and memory include those.
    pub deck_bakes: u64,
}

// SAFETY: plain numbers, and no tail padding.
unsafe impl Growable for uf_navigator_stats {
    fn defaults() -> Self {
        Self::default()
    }
}

/// A tile whose last bake failed. It has no navmesh for that agent until it changes again.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct uf_bake_failure {
    /// Where.
    pub tile: uf_tile,
    /// For whom.
    pub agent: u32,
    /// UF_ERROR_LIMIT for content that Recast or Detour cannot hold.
    pub status: uf_status,
    /// The tile and the cause, as NUL-terminated UTF-8.
    pub message: [c_char; 368],
}

impl From<&BakeFailure> for uf_bake_failure {
    fn from(failure: &BakeFailure) -> Self {
        let (text, mut message) = (failure.error.to_string(), [0; 368]);
        let fitting = &text[..text.floor_char_boundary(message.len() - 1)];
        message.iter_mut().zip(fitting.bytes()).for_each(|(place, byte)| *place = byte as c_char);
        Self { tile: failure.tile.into(), agent: failure.agent, status: status_of(failure.error.kind()), message }
    }
}

/// Fills in the statistics. `size` is sizeof the struct.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_navigator_get_stats(
    navigator: *const uf_navigator,
    stats: *mut uf_navigator_stats,
    size: usize,
) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let counts = uf_navigator::get(navigator, "navigator")?.stats()?;
        let value = uf_navigator_stats {
            struct_size: 0,
            agents: counts.agents as u32,
            links: counts.links as u64,
            tiles: counts.tiles as u64,
            polygons: counts.polygons as u64,
            failed_tiles: counts.failed_tiles as u64,
            queued_jobs: counts.queued_jobs as u64,
            running_jobs: counts.running_jobs as u64,
            finished_jobs: counts.finished_jobs,
            bakes: counts.bakes,
            partial_bakes: counts.partial_bakes,
            cache_hits: counts.cache_hits,
            cache_bytes: counts.cache_bytes as u64,
            memory_bytes: counts.memory_bytes as u64,
            store_hits: counts.store_hits,
            store_writes: counts.store_writes,
            store_failures: counts.store_failures,
            decks_under_way: counts.decks_under_way as u64,
            deck_bakes: counts.deck_bakes,
        };
        write_sized(value, stats, size, "stats")
    })
}

/// Lists the tiles whose last bake failed, by x, then y, then agent. `count` is always set to how many there are, also
/// with UF_ERROR_BUFFER_TOO_SMALL. Each failure also goes to the log as it happens.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_navigator_get_failures(
    navigator: *const uf_navigator,
    failures: *mut uf_bake_failure,
    capacity: usize,
    count: *mut usize,
) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let (count, mut buffer) = (output(count, "count")?.write(0), output_array(failures, capacity, "failures")?);
        let failed = uf_navigator::get(navigator, "navigator")?.failures()?;
        buffer.slots().zip(&failed).for_each(|(mut place, failure)| place.set(failure.into()));
        *count = failed.len();
        if failed.len() > capacity {
            return Err(Error::new(ErrorKind::BufferTooSmall, "there are more failures than the buffer's capacity"));
        }
        Ok(())
    })
}
