//! The faces of an OBJ file, as indices of its vertices.

use super::fault::vertex_index;
use super::statements::words;
use super::{Failure, MAX_FACE_CORNERS, Reading};
use crate::util::storage::{filled_vec, large_vec, reserve};

#[derive(Default)]
pub(super) struct Faces {
    /// Face after face, counting from 0. A face may name a vertex that comes later in the file.
    pub indices: Vec<u32>,
    pub corner_counts: Vec<u16>,
}

impl Faces {
    pub fn triangle_count(&self) -> usize {
        self.indices.len() - 2 * self.corner_counts.len()
    }

    /// Leaves out the indices of texture coordinates and normals.
    pub fn push(&mut self, arguments: &str, vertices_before: usize) -> Reading<()> {
        let start: usize = self.indices.len();
        for word in words(arguments).take(MAX_FACE_CORNERS + 1) {
            let number: i32 = vertex_index(word).parse().map_err(|_| Failure::Malformed)?;
            let index: i64 = i64::from(number) + if number < 0 { vertices_before as i64 } else { -1 };
            reserve(&mut self.indices, 1)?;
            self.indices.push(index.try_into().map_err(|_| Failure::Malformed)?);
        }
        let corners: usize = self.indices.len() - start;
        if !(3..=MAX_FACE_CORNERS).contains(&corners) {
            return Err(Failure::Malformed);
        }
        reserve(&mut self.corner_counts, 1)?;
        self.corner_counts.push(corners as u16);
        Ok(())
    }

    /// Numbers the vertices in the order in which faces first use them, and gives those.
    pub fn keep_used(&mut self, positions: &[[f32; 3]]) -> Reading<Vec<[f32; 3]>> {
        let mut numbers: Vec<u32> = filled_vec(positions.len(), u32::MAX)?;
        let mut used: Vec<[f32; 3]> = large_vec(positions.len().min(self.indices.len()))?;
        for index in &mut self.indices {
            let number: &mut u32 = numbers.get_mut(*index as usize).ok_or(Failure::Malformed)?;
            if *number == u32::MAX {
                *number = used.len() as u32;
                used.push(positions[*index as usize]);
            }
            *index = *number;
        }
        Ok(used)
    }
}
