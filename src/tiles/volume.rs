//! Objects that change the ground inside them.

use glam::{DVec3, Vec3};

use super::grid::RecastTransform;
use super::{BuildSource, Role};

/// What a volume does to the ground inside it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum VolumeEffect {
    /// Nothing can stand there.
    Solid,
    /// It gets this area.
    Area(u8),
}

/// The part of an area volume, or of the open faces of a `solid` object, that is over a tile and its border, in Recast space.
#[derive(Clone, Debug)]
#[cfg_attr(not(feature = "navigator"), allow(dead_code))]
pub(crate) struct TileVolume {
    /// Counter-clockwise from outside.
    pub triangles: Vec<[[f32; 3]; 3]>,
    /// The lowest height of the whole object.
    pub bottom: f32,
    pub effect: VolumeEffect,
    pub movable: bool,
    pub id: u64,
}

impl TileVolume {
    /// Gives `None` if the source has no triangles over the tile.
    pub(super) fn new(
        source: &BuildSource,
        triangles: impl Iterator<Item = [DVec3; 3]>,
        pose: RecastTransform,
    ) -> Option<Self> {
        // Adding zero turns -0 into 0, so that equal geometry has equal bytes.
        let rounded = |corner: DVec3| (corner.as_vec3() + Vec3::ZERO).to_array();
        let triangles: Vec<[[f32; 3]; 3]> = triangles.map(|corners| corners.map(rounded)).collect();
        // The source's own bounds are those of its true pose, and the tile may show an earlier one.
        let (bounds, transform) = (source.mesh.as_ref()?.aabb(), pose.0);
        let up = transform.matrix3.row(1);
        let lowest = (up * bounds.min.as_dvec3()).min(up * bounds.max.as_dvec3());
        let bottom = (lowest.element_sum() + transform.translation.y) as f32;
        let effect =
            if source.role == Role::AreaVolume { VolumeEffect::Area(source.area) } else { VolumeEffect::Solid };
        (!triangles.is_empty()).then_some(Self { triangles, bottom, effect, movable: source.movable, id: source.id })
    }
}
