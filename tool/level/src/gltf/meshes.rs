//! Joins a glTF mesh's primitives into one list of triangles.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ops::Range;

use super::buffers::Buffers;
use super::compression;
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

impl Vertices {
    fn new(positions: Vec<[f32; 3]>) -> Self {
        Self { numbers: vec![UNUSED; positions.len()], positions }
    }
}

#[derive(Default)]
pub struct Surface {
    pub positions: Vec<[f32; 3]>,
    pub triangles: Vec<[u32; 3]>,
    /// For each primitive, its material and its triangles.
    pub parts: Vec<(Option<usize>, Range<usize>)>,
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

    /// Points and lines give no triangles.
    pub fn read(&mut self, mesh: &schema::Mesh) -> Result<Surface> {
        let mut surface = Surface::default();
        for primitive in &mesh.primitives {
            let first: usize = surface.triangles.len();
            self.append(primitive, &mut surface.positions, &mut surface.triangles)?;
            surface.parts.push((primitive.material, first..surface.triangles.len()));
        }
        Ok(surface)
    }

    fn append(&mut self, from: &Primitive, positions: &mut Vec<[f32; 3]>, triangles: &mut Vec<[u32; 3]>) -> Result<()> {
        let (mode, accessor): (u32, usize) = match (from.mode.unwrap_or(TRIANGLES), from.attributes.position) {
            (..=LINE_STRIP, _) | (_, None) => return Ok(()),
            (mode @ ..=TRIANGLE_FAN, Some(accessor)) => (mode, accessor),
            (mode, _) => return Err(format!("{mode} is no mode of a primitive")),
        };
        let mut unpacked: Vertices;
        let (mode, vertices, indices): (u32, &mut Vertices, Option<Vec<u32>>) =
            match from.extensions.as_ref().and_then(|extensions| extensions.draco.as_ref()) {
                Some(draco) => {
                    let (positions, indices) = compression::unpack_draco(draco, accessor, self.buffers)?;
                    unpacked = Vertices::new(positions);
                    (TRIANGLES, &mut unpacked, Some(indices))
                }
                None => {
                    let vertices: &mut Vertices = match self.vertices.entry(accessor) {
                        Entry::Occupied(known) => known.into_mut(),
                        Entry::Vacant(place) => place.insert(Vertices::new(self.buffers.vectors(accessor)?)),
                    };
                    (mode, vertices, from.indices.map(|accessor| self.buffers.indices(accessor)).transpose()?)
                }
            };
        let Vertices { positions: source, numbers } = vertices;
        let indices: Vec<u32> = indices.unwrap_or_else(|| (0..source.len() as u32).collect());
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
