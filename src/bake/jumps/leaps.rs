//! Lists single crossings with their measures, to tell what an agent would need for each.

use glam::Vec3;

use super::Finder;
use super::body::Crossing;
use super::rim::{self, Footing};
use super::rows::Rows;
use super::section::Section;
use super::settings::JumpSettings;
use super::strip::Strip;
use super::surroundings::{Surroundings, TriangleTree};
use super::takeoff::Takeoff;
use crate::bake::adaptive::{AdaptiveBake, AdaptiveSettings};
use crate::bake::polygon_mesh::PolygonMesh;
use crate::bake::settings::BakeSettings;
use crate::error::Result;
use crate::tiles::{Tile, TileMesh};

/// A drop or a jump, in Recast space.
pub(crate) struct Leap {
    /// Where it leads from, and to.
    pub ends: [Vec3; 2],
    /// Where the ground ends on the side that it was found from.
    pub brink: Vec3,
    /// Negative for a way up.
    pub fall: f32,
    /// From ledge to ledge, or 0 for a way straight down or up.
    pub gap: f32,
}

/// The mesh has the border that the settings ask for, and the tile is counted from the mesh's origin.
pub(crate) fn find_leaps(
    tile: Tile,
    mesh: &TileMesh,
    settings: &BakeSettings,
    cells: &AdaptiveSettings,
) -> Result<Vec<Leap>> {
    let (Some(jumps), grid): (Option<&JumpSettings>, _) = (settings.jumps.as_ref(), settings.agent.grid) else {
        return Ok(Vec::new());
    };
    let bake = AdaptiveBake { tile, grid, settings: cells, mesh };
    let polygons: &PolygonMesh = &bake.polygons(&bake.field(None)?)?;
    let surroundings = Surroundings::new(tile, mesh, grid, jumps.reach);
    let (tree, footing) = (TriangleTree::new(&surroundings), Footing::new(polygons, surroundings.tile, jumps));
    let strip = Strip::new(&surroundings, &tree, jumps);
    let mut finder =
        Finder { polygons, footing, strip, section: Section::default(), starts: Vec::new(), rows: Rows::default() };
    let mut leaps: Vec<Leap> = Vec::new();
    for edge in rim::edges(polygons, jumps) {
        let Some(direction) = finder.find_brink(&edge) else { continue };
        let Finder { footing, strip, section, starts, .. } = &mut finder;
        strip.gather(starts, direction, jumps.far, jumps.body_radius + jumps.snap);
        for &(_, start) in &*starts {
            section.cut(strip, start);
            let Some(takeoff) = Takeoff::find(strip, section, &edge) else { continue };
            let brink: Vec3 = strip.to_recast(section.place(takeoff.brink));
            for (kind, crossing) in takeoff.crossings(footing, true).into_iter().enumerate() {
                let Some(Crossing { ends, brinks, .. }) = crossing else { continue };
                let [upper, lower] = ends.map(|end| strip.to_recast(end));
                let (fall, gap) = (brink.y - lower.y, if kind % 2 == 1 { brinks[1] - brinks[0] } else { 0.0 });
                let (ends, fall) = if kind < 2 { ([upper, lower], fall) } else { ([lower, upper], -fall) };
                leaps.push(Leap { ends, brink, fall, gap });
            }
        }
    }
    Ok(leaps)
}
