//! Meshes from OBJ files as people save them.
//!
//! tobj refuses or misreads much that we never need, and cannot report that memory has run out. So we cut the file into
//! statements, and give tobj the vertices in small batches. A failure is followed by a slow pass that finds the line
//! (`fault`).

mod areas;
mod faces;
mod fault;
mod line_shape;
mod statements;
mod text;
mod triangulate;
mod vertices;

#[cfg(test)]
mod tests;

use std::{fmt, fs, io, path::Path};

use self::areas::AreaTracker;
pub use self::areas::ObjName;
use self::faces::Faces;
use self::fault::Fault;
use self::statements::{Keyword, Statement, Statements};
use self::vertices::Vertices;
use super::{Mesh, MeshOptions};
use crate::error::{Error, ErrorKind, Result};
use crate::limits::MAX_TRIANGLES;
use crate::log::{self, Level};
use crate::util::shown_path::ShownPath;
use crate::util::storage::out_of_memory;

/// Bytes in one OBJ file: 4 GiB.
const MAX_OBJ_BYTES: u64 = 1 << 32;
/// Corners of one OBJ face. Ear clipping is quadratic at its worst, and this bounds it.
const MAX_FACE_CORNERS: usize = 1 << 14;

impl Mesh {
    /// Reads an OBJ file, and no other file.
    ///
    /// A face of n corners gives n - 2 triangles, in the file's order. Each takes the area of the first entry of
    /// `areas` that names its group or material, and otherwise its object's.
    pub fn load_obj(path: impl AsRef<Path>, areas: &[(ObjName<'_>, u8)], options: &MeshOptions) -> Result<Self> {
        let path = path.as_ref();
        let tracker = AreaTracker::new(areas)?;
        // In a statement of its own, so that the file's bytes are freed before the BVH is built.
        let surface = Surface::parse(&read_file(path)?, &ShownPath(path), tracker)?;
        surface.into_mesh(options)
    }

    /// Does what [`Mesh::load_obj`] does, for a file that is in memory.
    pub fn parse_obj(bytes: &[u8], areas: &[(ObjName<'_>, u8)], options: &MeshOptions) -> Result<Self> {
        Surface::parse(bytes, &"OBJ data", AreaTracker::new(areas)?)?.into_mesh(options)
    }
}

/// Makes tobj's hasher allocate its seeds, which it does once and keeps until the process ends.
pub(crate) fn seed_obj_parser() {
    _ = tobj::load_obj_buf(&mut io::empty(), &tobj::LoadOptions::default(), |_| Ok(Default::default()));
}

fn read_file(path: &Path) -> Result<Vec<u8>> {
    let failed = |cause: io::Error| {
        if cause.kind() == io::ErrorKind::OutOfMemory {
            return out_of_memory(cause);
        }
        Error::new(ErrorKind::Io, format!("{}: cannot be read: {cause}", ShownPath(path)))
    };
    let metadata = fs::metadata(path).map_err(failed)?;
    // A pipe or a device may block, or never end.
    if !metadata.is_file() {
        return Err(failed(io::Error::other("it is not a regular file")));
    }
    check_size(metadata.len()).map_err(|fault| fault.in_file(&ShownPath(path)))?;
    fs::read(path).map_err(failed)
}

fn check_size(bytes: u64) -> std::result::Result<(), Fault> {
    if bytes > MAX_OBJ_BYTES {
        return Err(Fault::limit(format!("the file has {bytes} bytes, and the limit is {MAX_OBJ_BYTES}")));
    }
    Ok(())
}

/// Why a reading stopped.
enum Failure {
    /// `fault::find` can say where and how.
    Malformed,
    Refused(Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

type Reading<T> = std::result::Result<T, Failure>;

/// What a file holds for us.
struct Surface {
    positions: Vec<[f32; 3]>,
    triangles: Vec<[u32; 3]>,
    areas: Option<Vec<u8>>,
}

impl Surface {
    fn parse(bytes: &[u8], file: &dyn fmt::Display, areas: AreaTracker<'_>) -> Result<Self> {
        check_size(bytes.len() as u64).map_err(|fault| fault.in_file(file))?;
        let text = text::decode(bytes)?;
        if may_pass_count_limits(&text) {
            fault::check_counts(&text).map_err(|fault| fault.in_file(file))?;
        }
        Self::read(&text, file, areas).map_err(|failure| match failure {
            Failure::Malformed => fault::find(&text).in_file(file),
            Failure::Refused(error) => error,
        })
    }

    fn read(text: &str, file: &dyn fmt::Display, mut areas: AreaTracker<'_>) -> Reading<Self> {
        let (mut vertices, mut faces, mut first_curved_surface) = (Vertices::new()?, Faces::default(), None);
        for Statement { line, keyword, arguments, comment } in Statements::new(text) {
            match keyword {
                Keyword::Vertex => vertices.push(&arguments)?,
                Keyword::Face => faces.push(&arguments, vertices.len())?,
                Keyword::Group | Keyword::Object | Keyword::Material => {
                    areas.enter(keyword, &arguments, comment, faces.triangle_count())?;
                }
                Keyword::CurvedSurface => _ = first_curved_surface.get_or_insert(line),
                Keyword::Damaged => return Err(Failure::Malformed),
                Keyword::TooLong => return Err(out_of_memory(()).into()),
                Keyword::Unused => {}
            }
        }
        let positions: Vec<[f32; 3]> = faces.keep_used(&vertices.finish()?)?;
        if positions.is_empty() {
            return Err(Failure::Malformed);
        }
        if let Some(line) = first_curved_surface {
            log::emit(Level::Warning, format_args!("{file}, line {line}: curved surfaces are left out; export faces"));
        }
        let triangles: Vec<[u32; 3]> = triangulate::faces(&positions, &faces)?;
        Ok(Self { areas: areas.finish(triangles.len(), file)?, positions, triangles })
    }

    fn into_mesh(self, options: &MeshOptions) -> Result<Mesh> {
        let mesh = Mesh::new(self.positions, self.triangles, options)?;
        match self.areas {
            Some(areas) => mesh.with_areas(areas),
            None => Ok(mesh),
        }
    }
}

/// Each triangle or vertex takes a word and a gap, so nearly every file is cleared without being counted.
fn may_pass_count_limits(text: &str) -> bool {
    text.len() > 2 * MAX_TRIANGLES && text.bytes().filter(|&byte| byte <= b' ').count() > MAX_TRIANGLES
}
