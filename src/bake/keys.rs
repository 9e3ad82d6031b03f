//! Hashes of all that a tile's bytes depend on, by which the cache and the store find earlier results.
//!
//! A bake depends on the order of its triangles, and a tile mesh has them in the order of their objects' ids. So the
//! objects are baked in the order of their hashes instead. Neither the key nor the bytes then depend on ids.

use bytemuck::cast_slice;
use glam::{Vec2, Vec3, Vec3Swizzles};
use twox_hash::XxHash3_128;

use crate::tiles::{ObjectInTile, Tile, TileMesh, TileVolume, VolumeEffect};

/// Raise it with any change that gives other bytes for some tile, or stores would go on giving the old ones. The test in
/// `revision_test.rs` fails until then.
pub(super) const BAKER_REVISION: u32 = 3;
/// To find which area volumes overlap takes the square of their number. More than this keep the order of their ids.
const MAX_COMPARED_VOLUMES: usize = 1024;

#[derive(Clone, Copy)]
pub(crate) struct Keys {
    /// For all but the movable objects and the surroundings.
    pub static_part: u128,
    pub whole: u128,
}

/// The order in which a tile mesh's objects and volumes are baked, as their indices.
pub(super) struct BakingOrder {
    objects: Vec<usize>,
    volumes: Vec<usize>,
}

/// Sorts by rank and then by hash. The last number is an index.
type Ranked = (u32, u128, usize);

const STATIC: u32 = 0;
const WATER: u32 = 1;
const MOVABLE: u32 = 2;

fn combine(hashes: &[u128]) -> u128 {
    XxHash3_128::oneshot(cast_slice(hashes))
}

fn combine_ranked<'a>(list: impl Iterator<Item = &'a Ranked>) -> u128 {
    combine(&list.map(|&(_, hash, _)| hash).collect::<Vec<u128>>())
}

impl Keys {
    /// Movable triangles count only if the baker `sees` them, so what moves far out in the border costs no bake.
    pub(super) fn new(
        tile: Tile,
        settings_key: u128,
        mesh: &TileMesh,
        sees: impl Fn([[f32; 3]; 3]) -> bool,
    ) -> (Self, BakingOrder) {
        let (objects, volumes) = (ranked_objects(mesh, sees), ranked_volumes(mesh.volumes().iter()));
        let of_rank =
            |wanted: u32| combine_ranked(objects.iter().filter(|&&(rank, hash, _)| rank == wanted && hash != 0));
        let all_volumes: u128 = combine_ranked(volumes.iter());
        let static_volumes: u128 = match mesh.volumes().iter().any(|volume| volume.movable) {
            true => combine_ranked(ranked_volumes(mesh.volumes().iter().filter(|volume| !volume.movable)).iter()),
            false => all_volumes,
        };
        let place: u128 = bytemuck::cast([tile.x, tile.y, BAKER_REVISION.cast_signed(), 0]);
        // Water needs no more than this, as its two triangles say all that there is to know of it.
        let static_part: u128 = combine(&[settings_key, place, of_rank(STATIC), of_rank(WATER), static_volumes]);
        let keys = Self { static_part, whole: combine(&[static_part, of_rank(MOVABLE), all_volumes]) };
        let [objects, volumes] = [objects, volumes].map(|list| list.into_iter().map(|(.., index)| index).collect());
        (keys, BakingOrder { objects, volumes })
    }

    /// The keys with one more input that is no part of the static field.
    pub fn with_surroundings(self, hash: u128) -> Self {
        Self { whole: combine(&[self.whole, hash]), ..self }
    }
}

impl BakingOrder {
    /// `None` if the mesh is in this order already.
    pub fn apply(&self, mesh: &TileMesh) -> Option<TileMesh> {
        (!(self.objects.is_sorted() && self.volumes.is_sorted())).then(|| mesh.reordered(&self.objects, &self.volumes))
    }
}

/// A movable object of which the baker sees nothing has the hash 0.
fn ranked_objects(mesh: &TileMesh, sees: impl Fn([[f32; 3]; 3]) -> bool) -> Vec<Ranked> {
    let mut words: Vec<u32> = Vec::new();
    let rank = |index: usize| -> Ranked {
        let ObjectInTile { triangles, vertices } = mesh.object(index);
        words.clear();
        if mesh.movable_triangles().contains(&triangles.start) {
            for triangle in triangles.filter(|&triangle| sees(mesh.corners(triangle))) {
                words.extend(mesh.corners(triangle).as_flattened().iter().map(|coordinate| coordinate.to_bits()));
                words.push(u32::from(mesh.areas()[triangle]) | u32::from(mesh.solid_flags()[triangle]) << 8);
            }
            return (MOVABLE, if words.is_empty() { 0 } else { XxHash3_128::oneshot(cast_slice(&words)) }, index);
        }
        let rank: u32 = if mesh.static_object_triangles().contains(&triangles.start) { STATIC } else { WATER };
        let indices: &[i32] = mesh.triangles()[triangles.clone()].as_flattened();
        words.extend(indices.iter().map(|&vertex| vertex.cast_unsigned().wrapping_sub(vertices.start as u32)));
        let arrays: [&[u8]; 4] = [
            cast_slice(&words),
            cast_slice(&mesh.positions()[vertices]),
            &mesh.areas()[triangles.clone()],
            cast_slice(&mesh.solid_flags()[triangles]),
        ];
        (rank, combine(&arrays.map(XxHash3_128::oneshot)), index)
    };
    let mut ranked: Vec<Ranked> = (0..mesh.object_count()).map(rank).collect();
    ranked.sort_unstable();
    ranked
}

/// The volumes come by id. Where two give the same ground different areas the later wins, so it ranks higher. The order
/// of any other two makes no difference: nothing brings back ground that one has removed.
fn ranked_volumes<'a>(volumes: impl Iterator<Item = &'a TileVolume>) -> Vec<Ranked> {
    let mut ranked: Vec<Ranked> = Vec::new();
    let mut painters: Vec<(u8, [Vec2; 2], u32)> = Vec::new();
    for (index, volume) in volumes.enumerate() {
        let (effect, mut rank): (u128, u32) = match volume.effect {
            VolumeEffect::Solid => (u128::MAX, 0),
            VolumeEffect::Area(area) => (area.into(), 0),
        };
        if let VolumeEffect::Area(area @ 1..) = volume.effect {
            let corners = volume.triangles.as_flattened().iter().map(|&corner| Vec3::from(corner).xz());
            let rect @ [low, high] =
                corners.fold([Vec2::MAX, Vec2::MIN], |[low, high], at| [low.min(at), high.max(at)]);
            let overlaps = |[min, max]: [Vec2; 2]| (min.cmple(high) & low.cmple(max)).all();
            let losers = painters.iter().filter(|&&(other, rect, _)| other != area && overlaps(rect));
            rank = match painters.len() {
                ..MAX_COMPARED_VOLUMES => losers.map(|&(.., rank)| rank + 1).max().unwrap_or(0),
                count => count as u32,
            };
            painters.push((area, rect, rank));
        }
        let triangles: u128 = XxHash3_128::oneshot(cast_slice(&volume.triangles));
        // Adding zero turns -0 into 0.
        ranked.push((rank, combine(&[effect, (volume.bottom + 0.0).to_bits().into(), triangles]), index));
    }
    ranked.sort_unstable();
    ranked
}
