//! The geometry that a tile's jumps can reach.

use arrayvec::ArrayVec;
use bytemuck::cast_slice;
use glam::{DVec2, Vec2, Vec3, Vec3Swizzles};
use twox_hash::XxHash3_128;

use crate::tiles::{Grid, Tile, TileMesh, TileWater};

/// Squares along each side of the grid that lists the triangles.
const SQUARES: usize = 16;

pub(crate) struct Surroundings {
    pub(super) triangles: Vec<[[f32; 3]; 3]>,
    pub(super) areas: Vec<u8>,
    pub(super) water: Vec<TileWater>,
    bounds: [DVec2; 2],
}

/// For each square of the surroundings, the triangles whose boxes touch it, in layers from the lowest up.
pub(super) struct TriangleGrid<'a> {
    surroundings: &'a Surroundings,
    squares: Vec<Vec<Layer>>,
}

/// A few triangles, and the heights that hold them. A search in a tower passes over the other floors' layers.
#[derive(Clone)]
struct Layer {
    heights: [f32; 2],
    triangles: ArrayVec<u32, 32>,
}

fn height_range([a, b, c]: &[[f32; 3]; 3]) -> [f32; 2] {
    [a[1].min(b[1]).min(c[1]), a[1].max(b[1]).max(c[1])]
}

fn plan_bounds(corners: &[[f32; 3]; 3]) -> [DVec2; 2] {
    let [a, b, c] = corners.map(|corner| Vec3::from(corner).xz());
    [a.min(b).min(c), a.max(b).max(c)].map(|corner| corner.as_dvec2())
}

/// A bit for each side of a rectangle that a point is beyond, in plan.
fn outcode([x, _, z]: [f32; 3], [low, high]: [DVec2; 2]) -> u8 {
    let at = DVec2::new(x.into(), z.into());
    (at.cmplt(low).bitmask() | at.cmpgt(high).bitmask() << 2) as u8
}

impl Surroundings {
    /// Keeps what is within `reach` of the tile in plan.
    pub fn new(tile: Tile, mesh: &TileMesh, grid: Grid, reach: f64) -> Self {
        let corner = DVec2::new(tile.x.into(), tile.y.into()) * grid.tile_width();
        let bounds = [corner - reach, corner + grid.tile_width() + reach];
        let is_near = |[low, high]: [DVec2; 2]| low.cmple(bounds[1]).all() && high.cmpge(bounds[0]).all();
        let mut kept = Self { triangles: Vec::new(), areas: Vec::new(), water: Vec::new(), bounds };
        let outcodes: Vec<u8> = mesh.positions().iter().map(|&position| outcode(position, bounds)).collect();
        for part in [mesh.static_object_triangles(), mesh.movable_triangles()] {
            for (&vertices, &area) in mesh.triangles()[part.clone()].iter().zip(&mesh.areas()[part]) {
                let [a, b, c]: [usize; 3] = [vertices[0] as usize, vertices[1] as usize, vertices[2] as usize];
                if outcodes[a] & outcodes[b] & outcodes[c] == 0 {
                    kept.triangles.push([mesh.positions()[a], mesh.positions()[b], mesh.positions()[c]]);
                    kept.areas.push(area);
                }
            }
        }
        let rect = |water: &TileWater| [water.min, water.max].map(|corner| Vec2::from(corner).as_dvec2());
        kept.water.extend(mesh.water().iter().filter(|water| is_near(rect(water))));
        kept
    }

    /// A sum, since the order of the triangles and of the water makes no difference to a jump.
    pub fn hash(&self) -> u128 {
        let triangles =
            self.triangles.iter().zip(&self.areas).map(|(&[a, b, c], &area)| [a, b, c, [area.into(), 0.0, 0.0]]);
        let water = self.water.iter().map(|water| [water.min, water.max, [water.level, water.area.into()]]);
        let hashes = triangles.map(|numbers| XxHash3_128::oneshot(cast_slice(&numbers)));
        hashes.chain(water.map(|numbers| XxHash3_128::oneshot(cast_slice(&numbers)))).fold(0, u128::wrapping_add)
    }

    fn squares_in(&self, rect: [DVec2; 2]) -> impl Iterator<Item = usize> {
        let scale = SQUARES as f64 / (self.bounds[1] - self.bounds[0]);
        let [low, high] =
            rect.map(|at| ((at - self.bounds[0]) * scale).to_array().map(|at| (at as usize).min(SQUARES - 1)));
        (low[1]..=high[1]).flat_map(move |row| row * SQUARES + low[0]..=row * SQUARES + high[0])
    }
}

impl<'a> TriangleGrid<'a> {
    pub fn new(surroundings: &'a Surroundings) -> Self {
        let mut squares: Vec<Vec<Layer>> = vec![Vec::new(); SQUARES * SQUARES];
        let mut order: Vec<([f32; 2], u32)> = surroundings.triangles.iter().map(height_range).zip(0..).collect();
        order.sort_unstable_by(|a, b| a.0[0].total_cmp(&b.0[0]));
        for (heights, index) in order {
            for square in surroundings.squares_in(plan_bounds(&surroundings.triangles[index as usize])) {
                match squares[square].last_mut().filter(|layer| !layer.triangles.is_full()) {
                    Some(layer) => {
                        layer.heights[1] = layer.heights[1].max(heights[1]);
                        layer.triangles.push(index);
                    }
                    None => squares[square].push(Layer { heights, triangles: ArrayVec::from_iter([index]) }),
                }
            }
        }
        Self { surroundings, squares }
    }

    /// Replaces `found` with the triangles that may be in a rectangle and between two heights, each once.
    pub fn find(&self, rect: [DVec2; 2], [low, high]: [f64; 2], found: &mut Vec<u32>) {
        found.clear();
        let is_between = |[bottom, top]: [f32; 2]| f64::from(top) >= low && f64::from(bottom) <= high;
        let layers = self.surroundings.squares_in(rect).flat_map(|square| &self.squares[square]);
        let listed = layers.filter(|layer| is_between(layer.heights)).flat_map(|layer| &layer.triangles);
        found.extend(listed.filter(|&&index| is_between(height_range(&self.surroundings.triangles[index as usize]))));
        found.sort_unstable();
        found.dedup();
    }
}
