//! A tile mesh object by object, for a baker that must not depend on their ids.

use std::ops::Range;

use super::TileMesh;

/// The part of a tile mesh's arrays that one object or one body of water gave.
pub(crate) struct ObjectInTile {
    pub triangles: Range<usize>,
    /// Its triangles use no others.
    pub vertices: Range<usize>,
}

impl TileMesh {
    /// Only objects that have a triangle in the tile count.
    pub(crate) fn object_count(&self) -> usize {
        self.object_ends.len()
    }

    pub(crate) fn object(&self, index: usize) -> ObjectInTile {
        let start: [u32; 2] = index.checked_sub(1).map_or([0; 2], |before| self.object_ends[before]);
        let [triangles, vertices] = [0, 1].map(|array| start[array] as usize..self.object_ends[index][array] as usize);
        ObjectInTile { triangles, vertices }
    }

    /// A copy to bake, with the objects and the volumes in the given orders. Static objects must stay first, and movable
    /// ones last. The copy does not tell its objects apart.
    pub(crate) fn reordered(&self, objects: &[usize], volumes: &[usize]) -> Self {
        let mut copy = Self {
            bounds: self.bounds,
            origin: self.origin,
            static_part: self.static_part,
            ..Self::empty(self.version)
        };
        copy.positions.clone_from(&self.positions);
        copy.triangles.reserve_exact(self.triangles.len());
        copy.areas.reserve_exact(self.areas.len());
        copy.is_solid.reserve_exact(self.is_solid.len());
        let water: Range<usize> = self.static_object_triangles().end..self.static_triangle_count();
        for ObjectInTile { triangles, .. } in objects.iter().map(|&index| self.object(index)) {
            if water.contains(&triangles.start) {
                copy.water.push(self.water[(triangles.start - water.start) / 2]);
            }
            copy.triangles.extend_from_slice(&self.triangles[triangles.clone()]);
            copy.areas.extend_from_slice(&self.areas[triangles.clone()]);
            copy.is_solid.extend_from_slice(&self.is_solid[triangles]);
        }
        copy.volumes.extend(volumes.iter().map(|&index| self.volumes[index].clone()));
        copy
    }
}
