//! Joins a glTF mesh's primitives into one list of triangles.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use underfoot::{Mesh, MeshOptions};

use super::buffers::Buffers;
use super::messages::Result;
use super::schema::{self, Primitive};

const LINE_STRIP: u32 = 3;
const TRIANGLES: u32 = 4;
const TRIANGLE_STRIP: u32 = 5;
const TRIANGLE_FAN: u32 = 6;

/// The library's limit. Primitives that share their indices can pass it many times over.
const MAX_TRIANGLES: usize = 1 << 27;
const UNUSED: u32 = u32::MAX;

/// An accessor of positions. Some files have one for the whole level, so each mesh takes only the vertices that it uses.
struct Vertices {
    positions: Vec<[f32; 3]>,
    /// Where each is in the primitive that is being read.
    numbers: Vec<u32>,
}

pub struct MeshReader<'a> {
    buffers: &'a Buffers<'a>,
    vertices: HashMap<usize, Vertices>,
}

/// The places of a triangle's corners in a primitive's list.
fn corners_of(mode: u32, triangle: usize) -> [usize; 3] {
    match mode {
        TRIANGLE_STRIP => [triangle, triangle + 1 + triangle % 2, triangle + 2 - triangle % 2],
        TRIANGLE_FAN => [triangle + 1, triangle + 2, 0],
        _ => [0, 1, 2].map(|corner| 3 * triangle + corner),
    }
}

impl<'a> MeshReader<'a> {
    pub fn new(buffers: &'a Buffers<'a>) -> Self {
        Self { buffers, vertices: HashMap::new() }
    }

    /// `None` for a mesh of only points and lines.
    pub fn read(&mut self, mesh: &schema::Mesh, options: &MeshOptions) -> Result<Option<Mesh>> {
        let (mut positions, mut triangles) = (Vec::new(), Vec::new());
        for primitive in &mesh.primitives {
            self.append(primitive, &mut positions, &mut triangles)?;
        }
        let mesh = (!triangles.is_empty()).then(|| Mesh::new(positions, triangles, options));
        mesh.transpose().map_err(|cause| cause.to_string())
    }

    fn append(&mut self, from: &Primitive, positions: &mut Vec<[f32; 3]>, triangles: &mut Vec<[u32; 3]>) -> Result<()> {
        let (mode, accessor): (u32, usize) = match (from.mode.unwrap_or(TRIANGLES), from.attributes.position) {
            (..=LINE_STRIP, _) | (_, None) => return Ok(()),
            (mode @ ..=TRIANGLE_FAN, Some(accessor)) => (mode, accessor),
            (mode, _) => return Err(format!("{mode} is no mode of a primitive")),
        };
        let Vertices { positions: source, numbers } = match self.vertices.entry(accessor) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => {
                let positions: Vec<[f32; 3]> = self.buffers.vectors(accessor)?;
                place.insert(Vertices { numbers: vec![UNUSED; positions.len()], positions })
            }
        };
        let indices: Vec<u32> = match from.indices {
            Some(accessor) => self.buffers.indices(accessor)?,
            None => (0..source.len() as u32).collect(),
        };
        if let Some(index) = indices.iter().find(|&&index| index as usize >= source.len()) {
            return Err(format!("it names vertex {index} of {}", source.len()));
        }
        let count: usize = if mode == TRIANGLES { indices.len() / 3 } else { indices.len().saturating_sub(2) };
        if triangles.len() + count > MAX_TRIANGLES {
            return Err(format!("it is past the limit of {MAX_TRIANGLES} triangles"));
        }
        let room = triangles.try_reserve(count).and(positions.try_reserve(indices.len().min(source.len())));
        room.map_err(|cause| cause.to_string())?;
        let mut number_of = |place: usize| {
            let vertex = indices[place] as usize;
            if numbers[vertex] == UNUSED {
                numbers[vertex] = positions.len() as u32;
                positions.push(source[vertex]);
            }
            numbers[vertex]
        };
        triangles.extend((0..count).map(|triangle| corners_of(mode, triangle).map(&mut number_of)));
        indices.iter().for_each(|&vertex| numbers[vertex as usize] = UNUSED);
        Ok(())
    }
}
