//! Options for a world and for what goes in it.

use glam::Vec3A;

use crate::error::{Error, Result};
use crate::geometry::{Aabb, UpAxis};
use crate::limits::MAX_COORDINATE;
use crate::mesh::{Interior, WALKABLE_AREA};

/// A world's units and tiles.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct WorldOptions {
    /// Which way is up. Recast space is Y-up, so a Z-up point (x, y, z) becomes (x, z, -y) there. Default: Y.
    pub up_axis: UpAxis,
    /// The length of a world unit in metres, such as 0.0254 for inches. Recast space is in metres, and the `in_unit` of
    /// each kind of options takes this for its defaults. Default: 1.
    pub metres_per_unit: f32,
    /// Recast space is world space times this, and times `metres_per_unit`. Default: 1.
    pub recast_scale: f32,
    /// The side of a cell, in Recast space. Smaller cells give a finer navmesh and slower bakes. Default: 0.3.
    pub cell_size: f32,
    /// The side of a tile, in cells. Default: 64.
    pub tile_size: u32,
    /// How many cells a tile mesh reaches past its tile. Default: 8.
    pub border_size: u32,
    /// Sizes the square of active tiles once a focus is set. Default: 1024.
    pub max_tiles: u32,
    /// How many frames an object whose moves are held back must rest for before its tiles show its true pose. 0 turns
    /// that off. Default: 30.
    pub settle_after: u32,
}

impl Default for WorldOptions {
    fn default() -> Self {
        Self {
            up_axis: UpAxis::Y,
            metres_per_unit: 1.0,
            recast_scale: 1.0,
            cell_size: 0.3,
            tile_size: 64,
            border_size: 8,
            max_tiles: 1024,
            settle_after: 30,
        }
    }
}

/// What an object takes part in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ObjectUsage {
    /// Queries and tiles.
    #[default]
    All,
    /// It is in no tile.
    QueriesOnly,
    /// No query finds it.
    NavmeshOnly,
    /// It is no geometry, in queries or in tiles. A navigator gives the ground inside it the object's area.
    AreaVolume,
}

/// How an object takes part in a world.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ObjectOptions {
    /// A query finds the object if its layer_mask shares a bit with these. Tiles ignore layers. Default: 1.
    pub layers: u32,
    /// From 0 (not walkable) to 63, which is Recast's walkable area. Default: 63.
    pub area: u8,
    /// Moving such an object does not cut its tiles' static objects again. If it has walkable ground of its own, a
    /// navigator keeps that navmesh with it as it travels. Any object may be moved. Default: false.
    pub movable: bool,
    /// What the object takes part in. Default: queries and tiles.
    pub usage: ObjectUsage,
    /// The closed, outward-facing parts of any object are solid: there is no navmesh inside them, a shape inside them
    /// overlaps them, and a capsule inside them is pushed outwards. This makes its open parts solid too: a rock or a house
    /// with no underside then reaches down to the ground. Default: false.
    pub solid: bool,
    /// Makes it only a surface, even where it is closed. A round capsule is solid all the same. Default: false.
    pub hollow: bool,
}

impl Default for ObjectOptions {
    fn default() -> Self {
        Self { layers: 1, area: WALKABLE_AREA, movable: false, usage: ObjectUsage::All, solid: false, hollow: false }
    }
}

impl ObjectOptions {
    pub(super) fn check(&self) -> Result<()> {
        if self.solid && self.hollow {
            return Err(Error::invalid("solid and hollow are both set"));
        }
        check_area(self.area)
    }

    pub(super) fn interior(&self) -> Interior {
        match (self.solid, self.hollow) {
            (true, _) => Interior::Whole,
            (_, true) => Interior::Hollow,
            _ => Interior::ClosedParts,
        }
    }
}

/// A level surface that only tiles see, in world space.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct WaterOptions {
    /// The height of the surface. Default: 0.
    pub level: f32,
    /// The low and high corners: x, then the other level axis. The default, `None`, is unbounded water, which joins
    /// tiles that have other content and creates none.
    pub rect: Option<[[f32; 2]; 2]>,
    /// The area of the surface: 0 (not walkable) to 63. Default: 62.
    pub area: u8,
}

impl Default for WaterOptions {
    fn default() -> Self {
        Self { level: 0.0, rect: None, area: WALKABLE_AREA - 1 }
    }
}

impl WaterOptions {
    pub(super) fn bounds(&self, up_axis: UpAxis) -> Result<Aabb> {
        for value in self.rect.iter().flatten().flatten().chain([&self.level]) {
            if !value.is_finite() {
                return Err(Error::invalid("the water's level or rectangle holds a number that is not finite"));
            }
            if value.abs() > MAX_COORDINATE {
                return Err(Error::limit("the water is past the coordinate limit of 1e10"));
            }
        }
        let [min, max] = self.rect.unwrap_or([[f32::NEG_INFINITY; 2], [f32::INFINITY; 2]]);
        if min[0] >= max[0] || min[1] >= max[1] {
            return Err(Error::invalid("the water's rectangle is empty: min must be below max"));
        }
        let corner = |[x, across]: [f32; 2]| {
            let mut corner = Vec3A::new(x, self.level, self.level);
            corner[up_axis.across()] = across;
            corner
        };
        Ok(Aabb { min: corner(min), max: corner(max) })
    }
}

pub(super) fn check_area(area: u8) -> Result<()> {
    if area <= WALKABLE_AREA {
        Ok(())
    } else {
        Err(Error::invalid(format!("area is {area}, but Recast's areas go from 0 to {WALKABLE_AREA}")))
    }
}
