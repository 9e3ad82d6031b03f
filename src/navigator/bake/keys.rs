//! Hashes of all that a tile's bytes depend on, by which the cache finds earlier results.

use bytemuck::cast_slice;
use twox_hash::XxHash3_128;

use crate::tiles::{Tile, TileMesh, VolumeEffect};

#[derive(Clone, Copy)]
pub(super) struct Keys {
    /// For all but the movable objects.
    pub static_part: u128,
    pub whole: u128,
}

fn combine(hashes: &[u128]) -> u128 {
    XxHash3_128::oneshot(cast_slice(hashes))
}

impl Keys {
    /// Movable triangles count only if the baker `sees` them, so what moves far out in the border costs no bake.
    pub fn new(tile: Tile, settings_key: u128, mesh: &TileMesh, sees: impl Fn([[f32; 3]; 3]) -> bool) -> Self {
        let count = mesh.static_triangle_count();
        let (triangles, positions) = (&mesh.triangles()[..count], mesh.static_positions());
        let arrays = [cast_slice(triangles), cast_slice(positions), &mesh.areas()[..count]];
        let place = bytemuck::cast([tile.x, tile.y, 0, mesh.water().len() as i32]);
        let mut movable: Vec<u32> = Vec::new();
        for index in mesh.movable_triangles().filter(|&index| sees(mesh.corners(index))) {
            movable.extend(mesh.corners(index).as_flattened().iter().map(|coordinate| coordinate.to_bits()));
            movable.push(mesh.areas()[index].into());
        }
        let [static_volumes, all_volumes] = [false, true].map(|with_movable| {
            mesh.volumes().iter().filter(|volume| with_movable || !volume.movable).fold(0, |hash, volume| {
                let effect = match volume.effect {
                    VolumeEffect::Solid => u128::MAX,
                    VolumeEffect::Area(area) => area.into(),
                };
                let triangles = XxHash3_128::oneshot(cast_slice(&volume.triangles));
                combine(&[hash, effect, volume.bottom.to_bits().into(), triangles])
            })
        });
        // Water needs no hash of its own, as each surface is among the static triangles.
        let static_part = combine(&[settings_key, place, combine(&arrays.map(XxHash3_128::oneshot)), static_volumes]);
        Self { static_part, whole: combine(&[static_part, XxHash3_128::oneshot(cast_slice(&movable)), all_volumes]) }
    }

    /// The keys with one more input that is no part of the static field.
    pub fn with_surroundings(self, hash: u128) -> Self {
        Self { whole: combine(&[self.whole, hash]), ..self }
    }

    /// The keys with one more input.
    pub fn with(self, input: &[u8]) -> Self {
        let input = XxHash3_128::oneshot(input);
        Self { static_part: combine(&[self.static_part, input]), whole: combine(&[self.whole, input]) }
    }
}
