//! The drops and jumps that the navigator made, which it hands out only in its Detour tiles.

use glam::Vec3;
use underfoot::{DROP_LINK, Navigator, Tile};

use crate::failure::Result;
use crate::level::Level;

/// Where `dtMeshHeader` has `offMeshConCount`.
const COUNT_OFFSET: usize = 52;
/// A `dtOffMeshConnection` is nine words: two positions, a radius, flags and the user's id. They end the tile.
type Connection = [u32; 9];
const ARC_SEGMENTS: u8 = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Drop,
    Jump,
}

pub struct Link {
    pub kind: Kind,
    ends: [Vec3; 2],
}

pub fn read(level: &Level, navigator: &Navigator, agent: u32, tiles: &[Tile]) -> Result<Vec<Link>> {
    let mut links: Vec<Link> = Vec::new();
    for &tile in tiles {
        let bytes: Vec<u8> = navigator.tile_data(agent, tile)?;
        let count: u32 = bytemuck::pod_read_unaligned(&bytes[COUNT_OFFSET..][..size_of::<u32>()]);
        links.extend(bytes.rchunks_exact(size_of::<Connection>()).take(count as usize).map(|bytes| {
            let words: Connection = bytemuck::pod_read_unaligned(bytes);
            let end = |first: usize| Vec3::from_slice(bytemuck::cast_slice(&words[first..]));
            let ends: [Vec3; 2] = [0, 3].map(|first| level.turned(end(first)) / level.options.recast_scale);
            Link { kind: if words[8] == DROP_LINK { Kind::Drop } else { Kind::Jump }, ends }
        }));
    }
    Ok(links)
}

impl Kind {
    pub fn colour(self) -> [u8; 3] {
        match self {
            Self::Drop => [20, 20, 20],
            Self::Jump => [255, 255, 255],
        }
    }
}

impl Link {
    /// The segments of an arc from its start to its end.
    pub fn arc(&self, up: Vec3) -> impl Iterator<Item = [Vec3; 2]> {
        let [start, end] = self.ends;
        let at = move |step: u8| {
            let along: f32 = f32::from(step) / f32::from(ARC_SEGMENTS);
            start.lerp(end, along) + up * (start.distance(end) * along * (1.0 - along))
        };
        (0..ARC_SEGMENTS).map(move |step| [at(step), at(step + 1)])
    }
}
