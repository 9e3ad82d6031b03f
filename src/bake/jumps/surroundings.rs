//! The geometry that a tile's jumps can reach.

use bytemuck::cast_slice;
use glam::{DVec2, Vec2, Vec3A};
use twox_hash::XxHash3_128;

use crate::bvh::Node;
use crate::geometry::Aabb;
use crate::tiles::{Grid, Tile, TileMesh, TileWater};
use crate::util::bits::lanes_of;

pub(crate) struct Surroundings {
    pub(super) triangles: Vec<[[f32; 3]; 3]>,
    pub(super) areas: Vec<u8>,
    pub(super) water: Vec<TileWater>,
    /// The lowest and the highest corner of the tile itself, in plan.
    pub(super) tile: [DVec2; 2],
}

/// Finds the triangles in a box. It serves one bake, so it is made by a sort and not by a search for the best splits.
pub(super) struct TriangleTree {
    /// Level after level, from the nodes that hold triangles up to the root.
    nodes: Vec<Node>,
    leaves: usize,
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
        let mut kept = Self {
            triangles: Vec::new(),
            areas: Vec::new(),
            water: Vec::new(),
            tile: [corner, corner + grid.tile_width()],
        };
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
}

impl TriangleTree {
    pub fn new(surroundings: &Surroundings) -> Self {
        let boxes: Vec<Aabb> =
            surroundings.triangles.iter().map(|corners| Aabb::of_triangle(corners.map(Vec3A::from))).collect();
        let [low, high] = surroundings.tile.map(|corner| corner.as_vec2());
        let (corner, cell) = (Vec3A::new(low.x, 0.0, low.y), (high.x - low.x) / 32.0);
        // Along a Z-order curve, with the large ones apart: each would swell the node of its small neighbours.
        let key = |(index, Aabb { min, max }): (u64, &Aabb)| {
            let [x, y, z] = ((min.midpoint(*max) - corner) / cell + 16.0).as_ivec3().to_array().map(spread);
            u64::from((max - min).max_element() > 8.0 * cell) << 63 | (x | z << 1 | y << 2) << 32 | index
        };
        let mut order: Vec<u64> = (0..).zip(&boxes).map(key).collect();
        order.sort_unstable();
        let leaf_of = |keys: &[u64]| Node::holding(keys.iter().map(|&key| (key as u32, boxes[key as u32 as usize])));
        let mut nodes: Vec<Node> = Vec::with_capacity(order.len() / 7 + 8);
        nodes.extend(order.chunks(8).map(leaf_of));
        let leaves: usize = nodes.len();
        Node::stack(&mut nodes);
        Self { nodes, leaves }
    }

    /// Visits the triangles whose boxes touch one.
    #[inline]
    pub fn for_each_in(&self, bounds: &Aabb, mut visit: impl FnMut(usize)) {
        self.nodes.len().checked_sub(1).into_iter().for_each(|root| self.visit_under(root, bounds, &mut visit));
    }

    fn visit_under(&self, index: usize, bounds: &Aabb, visit: &mut impl FnMut(usize)) {
        let node: &Node = &self.nodes[index];
        for child in lanes_of(node.overlapping(bounds)).map(|lane| node.children[lane] as usize) {
            if index < self.leaves { visit(child) } else { self.visit_under(child, bounds, visit) }
        }
    }
}

/// The low ten bits, with two zeros after each.
fn spread(number: i32) -> u64 {
    let steps: [(u32, u64); 4] = [(16, 0x0300_00ff), (8, 0x0300_f00f), (4, 0x030c_30c3), (2, 0x0924_9249)];
    steps.iter().fold(u64::from(number.cast_unsigned() & 1023), |bits, (shift, mask)| (bits | bits << shift) & mask)
}
