//! From triangles to the places where an agent can stand, redoing only what is near the movable objects.

use super::frame::{Frame, HeightRange};
use super::triangles::Triangles;
use crate::error::Result;
use crate::navigator::bridge::{SavedVoxels, Surface, Voxels, Window};
use crate::navigator::settings::BakeSettings;
use crate::tiles::TileWater;

/// The standing places of a whole field.
pub(super) struct Ground {
    pub frame: Frame,
    pub surface: Surface,
}

/// A tile's static geometry, as far as it can be baked without the movable objects.
pub(crate) struct StaticGround {
    walkable: HeightRange,
    voxels: SavedVoxels,
    ground: Ground,
}

fn rasterized(parts: &[&Triangles], frame: Frame, settings: &BakeSettings) -> Voxels {
    let mut voxels = Voxels::new(settings.field_width());
    parts.iter().for_each(|part| part.rasterize(&mut voxels, frame, settings.walker.climb));
    voxels
}

impl Ground {
    /// Bakes the parts in one pass. Gives `None` if none of them is walkable.
    pub fn new(parts: &[&Triangles], frame: Frame, settings: &BakeSettings) -> Result<Option<Self>> {
        let walkable = parts.iter().fold(HeightRange::EMPTY, |range, part| range.union(part.walkable));
        if walkable.is_empty() {
            return Ok(None);
        }
        let frame = frame.standing_on(walkable)?;
        Self::of_voxels(rasterized(parts, frame, settings), frame, settings).map(Some)
    }

    fn of_voxels(voxels: Voxels, frame: Frame, settings: &BakeSettings) -> Result<Self> {
        Ok(Self { frame, surface: Surface::new(voxels, Window::whole(settings.field_width()), &settings.walker)? })
    }

    /// Closes the bed under deep water, which would be dry ground to Recast. Caves below the bed stay open.
    pub fn flood(&mut self, water: &TileWater, field_width: i32) {
        let [low, high] = [water.min, water.max].map(|[x, z]| self.frame.to_field([x, water.level, z]));
        let window = Window::between([low.x as i32, low.z as i32], [high.x as i32, high.z as i32], field_width);
        self.surface.close_under(window, low.y as u16);
    }
}

impl StaticGround {
    /// Some of the triangles must be walkable.
    pub(super) fn new(triangles: &Triangles, frame: Frame, settings: &BakeSettings) -> Result<Self> {
        let frame = frame.standing_on(triangles.walkable)?;
        let voxels = rasterized(&[triangles], frame, settings);
        Ok(Self {
            walkable: triangles.walkable,
            voxels: voxels.save(),
            ground: Ground::of_voxels(voxels, frame, settings)?,
        })
    }

    /// What one pass over all the triangles would give. Gives `None` if the movable ones need another frame.
    pub(super) fn with(&self, movable: &Triangles, settings: &BakeSettings) -> Result<Option<Ground>> {
        let Ground { frame, ref surface } = self.ground;
        if movable.is_empty() {
            return Ok(Some(Ground { frame, surface: surface.clone() }));
        }
        if !frame.holds(self.walkable.union(movable.walkable)) {
            return Ok(None);
        }
        // A changed column reaches one further through the ledge filter, one more through connections, and then the
        // agent's radius through erosion. The edge of a window spoils as many columns on the way in.
        let (width, influence) = (settings.field_width(), settings.walker.radius + 2);
        let changed = movable.footprint(width).grown(influence, width);
        let window = changed.grown(influence, width);
        let mut voxels = Voxels::new(width);
        voxels.load(&self.voxels, window);
        movable.rasterize(&mut voxels, frame, settings.walker.climb);
        let patch = Surface::new(voxels, window, &settings.walker)?;
        Ok(Some(Ground { frame, surface: surface.patched(&patch, changed)? }))
    }

    pub fn memory_bytes(&self) -> usize {
        size_of::<Self>() + self.voxels.memory_bytes() + self.ground.surface.memory_bytes()
    }
}
