//! Meshes from OBJ files as people save them.
//!
//! tobj parses, and is fed only the vertices and faces (`feed`): it refuses or misreads much else that we never need.
//! It cannot say where it failed, so a failure is followed by a slow pass that finds the line (`fault`).

mod areas;
mod fault;
mod feed;
mod line_shape;
mod statements;
mod triangulate;

#[cfg(test)]
mod tests;

use std::{fmt, fs, io, path::Path};

use self::areas::AreaTracker;
pub use self::areas::ObjName;
use self::fault::Fault;
use self::feed::Feed;
use super::{Mesh, MeshOptions};
use crate::error::{Error, ErrorKind, Result};
use crate::limits::MAX_TRIANGLES;
use crate::log::{self, Level};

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
        let surface = Surface::parse(&read_file(path)?, &path.display(), tracker)?;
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
        let kind = if cause.kind() == io::ErrorKind::OutOfMemory { ErrorKind::Limit } else { ErrorKind::Io };
        Error::new(kind, format!("{}: cannot be read: {cause}", path.display()))
    };
    let metadata = fs::metadata(path).map_err(failed)?;
    // A pipe or a device may block, or never end.
    if !metadata.is_file() {
        return Err(failed(io::Error::other("it is not a regular file")));
    }
    check_size(metadata.len()).map_err(|fault| fault.in_file(&path.display()))?;
    fs::read(path).map_err(failed)
}

fn check_size(bytes: u64) -> std::result::Result<(), Fault> {
    if bytes > MAX_OBJ_BYTES {
        return Err(Fault::limit(format!("the file has {bytes} bytes, and the limit is {MAX_OBJ_BYTES}")));
    }
    Ok(())
}

/// What a file holds for us.
struct Surface {
    positions: Vec<[f32; 3]>,
    triangles: Vec<[u32; 3]>,
    areas: Option<Vec<u8>>,
}

impl Surface {
    fn parse(bytes: &[u8], file: &dyn fmt::Display, areas: AreaTracker<'_>) -> Result<Self> {
        check_size(bytes.len() as u64).map_err(|fault| fault.in_file(file))?;
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        if may_pass_count_limits(&text) {
            fault::check_counts(&text).map_err(|fault| fault.in_file(file))?;
        }
        let mut feed = Feed::new(&text, areas);
        // With no group statements there is one model, so groups share vertices and faces may name later ones.
        let parsed = tobj::load_obj_buf(&mut feed, &tobj::LoadOptions::default(), |_| Ok(Default::default()));
        let model = parsed.ok().and_then(|(mut models, _)| models.pop()).filter(|model| !model.mesh.indices.is_empty());
        let Some(tobj::Model { mesh, .. }) = model else {
            return Err(fault::find(&text).in_file(file));
        };

        if let Some(line) = feed.first_curved_surface {
            log::emit(Level::Warning, format_args!("{file}, line {line}: curved surfaces are left out; export faces"));
        }
        let positions = mesh.positions.as_chunks().0.to_vec();
        let triangles = triangulate::faces(&positions, &mesh.indices, &mesh.face_arities);
        let areas = feed.areas.finish(triangles.len(), file);
        Ok(Self { positions, triangles, areas })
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
