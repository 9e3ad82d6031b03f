//! From triangles to the places where an agent can stand, redoing only what is near the movable objects.

use super::triangles::Triangles;
use super::voxel_space::{HeightRange, VoxelSpace};
use crate::error::Result;
use crate::navigator::bridge::{CellRect, SavedVoxels, Surface, Voxels};
use crate::navigator::settings::BakeSettings;
use crate::tiles::TileWater;

/// The standing places of a whole field.
pub(super) struct WalkableField {
    pub space: VoxelSpace,
    pub surface: Surface,
}

/// A tile's static geometry, as far as it can be baked without the movable objects.
pub(crate) struct StaticWalkable {
    walkable: HeightRange,
    voxels: SavedVoxels,
    ground: WalkableField,
}

fn rasterized(parts: &[&Triangles], space: VoxelSpace, settings: &BakeSettings) -> Voxels {
    let mut voxels = Voxels::new(settings.field_width());
    parts.iter().for_each(|part| part.rasterize(&mut voxels, space, settings.walker.climb));
    voxels
}

impl WalkableField {
    /// Bakes the parts in one pass. Gives `None` if none of them is walkable.
    pub fn new(parts: &[&Triangles], space: VoxelSpace, settings: &BakeSettings) -> Result<Option<Self>> {
        let walkable = parts.iter().fold(HeightRange::EMPTY, |range, part| range.union(part.walkable));
        if walkable.is_empty() {
            return Ok(None);
        }
        let space = space.standing_on(walkable)?;
        Self::of_voxels(rasterized(parts, space, settings), space, settings).map(Some)
    }

    fn of_voxels(voxels: Voxels, space: VoxelSpace, settings: &BakeSettings) -> Result<Self> {
        Ok(Self { space, surface: Surface::new(voxels, CellRect::whole(settings.field_width()), &settings.walker)? })
    }

    /// Closes the bed under deep water, which would be dry ground to Recast. Caves below the bed stay open.
    pub fn flood(&mut self, water: &TileWater, field_width: i32) {
        let [low, high] = [water.min, water.max].map(|[x, z]| self.space.to_field([x, water.level, z]));
        let rect = CellRect::between([low.x as i32, low.z as i32], [high.x as i32, high.z as i32], field_width);
        self.surface.close_under(rect, low.y as u16);
    }
}

impl StaticWalkable {
    /// Some of the triangles must be walkable.
    pub(super) fn new(triangles: &Triangles, space: VoxelSpace, settings: &BakeSettings) -> Result<Self> {
        let space = space.standing_on(triangles.walkable)?;
        let voxels = rasterized(&[triangles], space, settings);
        Ok(Self {
            walkable: triangles.walkable,
            voxels: voxels.save(),
            ground: WalkableField::of_voxels(voxels, space, settings)?,
        })
    }

    /// What one pass over all the triangles would give. Gives `None` if the movable ones need another space.
    pub(super) fn with(&self, movable: &Triangles, settings: &BakeSettings) -> Result<Option<WalkableField>> {
        let WalkableField { space, ref surface } = self.ground;
        if movable.is_empty() {
            return Ok(Some(WalkableField { space, surface: surface.clone() }));
        }
        if !space.holds(self.walkable.union(movable.walkable)) {
            return Ok(None);
        }
        // A changed column reaches one further through the ledge filter, one more through connections, and then the
        // agent's radius through erosion. The edge of a rectangle spoils as many columns on the way in.
        let (width, influence) = (settings.field_width(), settings.walker.radius + 2);
        let changed = movable.footprint(width).grown(influence, width);
        let rect = changed.grown(influence, width);
        let mut voxels = Voxels::new(width);
        voxels.load(&self.voxels, rect);
        movable.rasterize(&mut voxels, space, settings.walker.climb);
        let patch = Surface::new(voxels, rect, &settings.walker)?;
        Ok(Some(WalkableField { space, surface: surface.patched(&patch, changed)? }))
    }

    pub fn memory_bytes(&self) -> usize {
        size_of::<Self>() + self.voxels.memory_bytes() + self.ground.surface.memory_bytes()
    }
}
