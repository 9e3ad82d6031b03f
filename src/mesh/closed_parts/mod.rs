//! Finds the parts of a mesh that are closed and face outwards, which are solid unless their object is hollow.
//!
//! `edges` joins the faces, `mending` closes the cracks that rounding leaves, `shells` keeps the faces that leave no
//! edge open, and `nesting` tells solids and their cavities from rooms and sky boxes.

mod box_tree;
mod edges;
mod mending;
mod nesting;
mod shells;
#[cfg(test)]
mod tests;

use glam::{DVec3, Vec3, Vec3A};

use self::box_tree::BoxTree;
use self::edges::Edges;
use crate::error::Result;
use crate::geometry::Aabb;
use crate::saved::{Array, Reader, Writer, require};
use crate::shape::TriangleMesh;
use crate::util::overdraft::fallibly;
use crate::util::storage::{copied_vec, filled_vec, large_vec};

/// Which of the space that a mesh surrounds is solid.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Interior {
    Hollow,
    ClosedParts,
    /// What is under its open parts too.
    Whole,
}

/// Over a point that is in them, more of their triangles face up than down. Over any other, as many do.
pub(crate) struct ClosedParts {
    /// A bit for each triangle of the mesh.
    members: Vec<u64>,
    member_count: usize,
    /// A box round each part.
    boxes: BoxTree,
}

/// A mesh's vertices.
#[derive(Clone, Copy)]
struct Points<'a>(&'a [[f32; 3]]);

impl Points<'_> {
    #[inline]
    fn at(self, vertex: u32) -> DVec3 {
        Vec3::from(self.0[vertex as usize]).as_dvec3()
    }

    #[inline]
    fn corners(self, [a, b, c]: [u32; 3]) -> [DVec3; 3] {
        [self.at(a), self.at(b), self.at(c)]
    }
}

/// A normal that is as long as twice the area.
#[inline]
fn area_normal([a, b, c]: [DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a)
}

impl ClosedParts {
    /// `positions` are the shape's own.
    pub fn find(shape: &TriangleMesh, positions: &[[f32; 3]]) -> Result<Option<Self>> {
        let points = Points(positions);
        if !faces_every_way(shape, points) {
            return Ok(None);
        }
        fallibly(|| {
            let mut faces: Vec<[u32; 3]> = edges::welded(positions, shape.triangles())?;
            let edges: Edges = mending::mend(points, &mut faces)?;
            let mut shell_of: Vec<u32> = shells::find(points, &faces, &edges)?;
            drop((edges, faces));
            // The faces that mending added have no area.
            shell_of.truncate(shape.triangles().len());
            let (members, mut boxes) = nesting::solids(shape, points, &shell_of)?;
            box_tree::sort(&mut boxes);
            Self::new(members, &boxes)
        })
    }

    fn new(members: Vec<u64>, boxes: &[Aabb]) -> Result<Option<Self>> {
        let member_count: usize = members.iter().map(|word| word.count_ones() as usize).sum();
        (!boxes.is_empty()).then(|| Ok(Self { members, member_count, boxes: BoxTree::new(boxes)? })).transpose()
    }

    /// The same parts, somewhere in a box.
    pub fn within(&self, bounds: &Aabb) -> Result<Option<Self>> {
        Self::new(copied_vec(&self.members)?, &[*bounds])
    }

    #[inline]
    pub fn has(&self, triangle: u32) -> bool {
        self.members[triangle as usize / 64] >> (triangle % 64) & 1 != 0
    }

    pub fn triangle_count(&self) -> usize {
        self.member_count
    }

    /// False for most points of the mesh's space that are in no part.
    #[inline]
    pub fn may_hold(&self, point: DVec3) -> bool {
        self.boxes.holds(point.as_vec3a())
    }

    pub fn memory_bytes(&self) -> usize {
        size_of_val(self.members.as_slice()) + self.boxes.memory_bytes()
    }

    pub fn save(parts: Option<&Self>, writer: &mut Writer<'_>) {
        writer.put(parts.map_or(0, |parts| parts.boxes.boxes().len()) as u32);
        if let Some(Self { members, boxes, .. }) = parts {
            boxes.boxes().for_each(|Aabb { min, max }| writer.put([min.to_array(), max.to_array()]));
            writer.put(members.len() as u32);
            writer.put_all(members);
        }
    }

    pub fn load(reader: &mut Reader<'_>) -> Result<Option<Self>> {
        let saved: Array<'_, [[f32; 3]; 2]> = reader.take_list()?;
        if saved.len() == 0 {
            return Ok(None);
        }
        let mut boxes: Vec<Aabb> = large_vec(saved.len())?;
        boxes.extend(saved.iter().map(|[min, max]| Aabb { min: Vec3A::from(min), max: Vec3A::from(max) }));
        let is_valid = |bounds: &Aabb| bounds.min.is_finite() && bounds.max.is_finite() && !bounds.is_empty();
        require(boxes.iter().all(is_valid), "a closed part's box is empty or not finite")?;
        Self::new(reader.take_list::<u64>()?.to_vec()?, &boxes)
    }

    /// Refuses loaded parts that are not those of a mesh with so many triangles.
    pub fn check(&self, triangle_count: usize) -> Result<()> {
        require(self.members.len() == triangle_count.div_ceil(64), "its closed parts are of another mesh")
    }
}

fn no_members(triangle_count: usize) -> Result<Vec<u64>> {
    filled_vec(triangle_count.div_ceil(64), 0)
}

/// Whatever is closed faces both ways along each axis. That spares terrain the search.
fn faces_every_way(shape: &TriangleMesh, points: Points<'_>) -> bool {
    let (mut least, mut most) = (DVec3::ZERO, DVec3::ZERO);
    shape.triangles().any(|triangle| {
        let normal: DVec3 = area_normal(points.corners(triangle));
        (least, most) = (least.min(normal), most.max(normal));
        (least.cmplt(DVec3::ZERO) & most.cmpgt(DVec3::ZERO)).all()
    })
}
