//! All that decides one agent's tiles, besides their content.

use bytemuck::cast_slice;
use twox_hash::XxHash3_128;

use super::adaptive::AdaptiveSettings;
use super::jumps::JumpSettings;
use super::options::BakeOptions;
#[cfg(feature = "recast")]
use super::recast::RecastSettings;
use crate::error::{Error, Result};
use crate::navmesh::{AgentOptions, AgentSettings};
use crate::tiles::Grid;
use crate::util::maths::SameBits;

/// Tiles to each side that a bake may depend on, beyond the world's border.
const MAX_TILES_IN_REACH: f64 = 16.0;

pub(super) enum Baker {
    /// With the finest cells first, and then those for a tile that is past a limit.
    Adaptive(Vec<AdaptiveSettings>),
    #[cfg(feature = "recast")]
    Recast(RecastSettings),
}

pub(crate) struct BakeSettings {
    /// A hash of every option that shapes a tile, the same in every process.
    pub(super) key: u128,
    pub agent: AgentSettings,
    pub(super) baker: Baker,
    /// `None` if the agent neither drops nor jumps.
    pub(super) jumps: Option<JumpSettings>,
    /// How far round a tile geometry can affect its polygons, in Recast units.
    pub(super) margin: f64,
    /// The border that a tile mesh needs, in the world's cells. It is at least the world's own.
    pub border_size: u32,
}

impl BakeSettings {
    /// `options` has passed its check.
    pub fn new(agent: &AgentSettings, options: &BakeOptions) -> Result<Self> {
        let (grid, options): (Grid, &BakeOptions) = (agent.grid, &options.effective());
        let AgentOptions { radius, height, max_climb, max_jump, .. } = agent.options;
        // One step could then lead to two floors. The default is not the host's choice, so it just shrinks.
        let is_default = |climb: f32| climb == AgentOptions::in_unit(grid.metres_per_unit).max_climb;
        if max_climb > height && !is_default(max_climb) {
            return Err(Error::invalid(format!("max_climb {max_climb} is more than the agent's height of {height}")));
        }
        let baker: Baker = match options.pin_voxels {
            #[cfg(feature = "recast")]
            true => Baker::Recast(RecastSettings::new(agent, options)?),
            _ => Baker::Adaptive(AdaptiveSettings::fine_to_coarse(agent, options)),
        };
        let margin: f64 = match &baker {
            Baker::Adaptive(grids) => {
                grids.iter().map(|cells| f64::from(cells.border) * cells.cell).fold(0.0, f64::fmax)
            }
            #[cfg(feature = "recast")]
            Baker::Recast(settings) => f64::from(settings.outlining.border) * f64::from(grid.cell_size),
        };
        let jumps: Option<JumpSettings> = JumpSettings::new(agent, options);
        let reach: f64 = jumps.as_ref().map_or(margin, |jumps| jumps.reach.fmax(margin));
        let border_size: u32 = ((reach / f64::from(grid.cell_size) - 1e-6).ceil() as u32).max(grid.border_size);
        if f64::from(border_size - grid.border_size) > MAX_TILES_IN_REACH * f64::from(grid.tile_size) {
            return Err(Error::limit(format!(
                "radius {radius} with max_jump {max_jump} reaches past the limit of {MAX_TILES_IN_REACH} tiles: raise \
                 tile_size"
            )));
        }
        Ok(Self { key: key(agent, options), agent: agent.clone(), baker, jumps, margin, border_size })
    }

    /// How many tiles to each side may change without the world telling of this one, and still affect it.
    pub fn tiles_in_reach(&self) -> i32 {
        self.agent.grid.tiles_to_widen(self.border_size)
    }
}

/// Names every field, so that a new one cannot be left out by mistake.
fn key(agent: &AgentSettings, options: &BakeOptions) -> u128 {
    // A tile mesh is in Recast space, whichever way is up.
    let Grid { up_axis: _, metres_per_unit: _, scale, cell_size, tile_size, border_size } = agent.grid;
    let BakeOptions {
        cell_height,
        partition,
        region_min_size,
        region_merge_size,
        edge_max_length,
        edge_max_error,
        vertices_per_polygon,
        detail_sample_distance,
        detail_max_error,
        filter_low_obstacles,
        filter_ledges,
        filter_low_ceilings,
        pin_voxels,
    } = *options;
    let lengths: [f32; 7] =
        [scale, cell_size, cell_height, edge_max_length, edge_max_error, detail_sample_distance, detail_max_error];
    let counts: [u32; 6] =
        [tile_size, border_size, partition as u32, region_min_size, region_merge_size, vertices_per_polygon];
    let flags: [bool; 4] = [filter_low_obstacles, filter_ledges, filter_low_ceilings, pin_voxels];
    XxHash3_128::oneshot(
        &[
            cast_slice::<_, u8>(&lengths),
            cast_slice(&counts),
            cast_slice(&flags),
            cast_slice(&agent.options.to_numbers()),
        ]
        .concat(),
    )
}
