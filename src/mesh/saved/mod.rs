//! Saved meshes: what every kind has in common. Each kind of shape saves the rest itself.

#[cfg(test)]
mod tests;

use super::{ClosedParts, Mesh, MeshOptions, RoundSize, sample_count};
use crate::error::Result;
use crate::geometry::UpAxis;
use crate::saved::{Array, Format, Reader, Writer, as_malformed, malformed};
use crate::shape::{AnyShape, Heightfield, Shape, TriangleMesh};
use crate::util::output::Output;

const FORMAT: Format = Format { name: "saved mesh", magic: *b"UFMESH\r\n", version: 2 };

const TRIANGLES: u32 = 0;
const HEIGHTFIELD: u32 = 1;
const ROUND_CAPSULE: u32 = 2;

impl Mesh {
    /// The mesh with its areas, as bytes that [`Mesh::load`] opens in this release and in every later one. Equal meshes
    /// give equal bytes, on every platform.
    pub fn save(&self) -> Result<Vec<u8>> {
        FORMAT.save(|writer| self.write(writer))
    }

    /// As `save`, into the start of a buffer. `size` is set even if that is too small.
    pub(crate) fn save_into(&self, bytes: Output<'_, u8>, size: &mut usize) -> Result<()> {
        FORMAT.save_into(bytes, size, |writer| self.write(writer))
    }

    /// Opens what [`Mesh::save`] gave, far sooner than the mesh could be built. Any bytes are safe to pass, and damaged
    /// ones give [`ErrorKind::Parse`](crate::ErrorKind::Parse).
    pub fn load(bytes: &[u8]) -> Result<Self> {
        FORMAT.load(bytes, Self::read)
    }

    fn write(&self, writer: &mut Writer<'_>) -> Result<()> {
        let Self { shape, areas, up_axis, round, closed_parts, stands_on_axis: _, arrays: _ } = self;
        let areas: &[u8] = areas.as_deref().map_or(&[], Vec::as_slice);
        writer.put(u32::from(*up_axis == UpAxis::Z));
        writer.put(areas.len() as u32);
        writer.put_all(areas);
        if let &Some(RoundSize { radius, half_height }) = round {
            writer.put(ROUND_CAPSULE);
            writer.put(radius);
            writer.put(half_height);
            return Ok(());
        }
        match shape {
            AnyShape::Triangles(triangles) => {
                writer.put(TRIANGLES);
                ClosedParts::save(closed_parts.as_ref(), writer);
                triangles.save(writer);
            }
            AnyShape::Heightfield(field) => {
                writer.put(HEIGHTFIELD);
                field.save(writer);
            }
        }
        Ok(())
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self> {
        let up_axis: UpAxis = if reader.take_flag()? { UpAxis::Z } else { UpAxis::Y };
        let areas: Array<'_, u8> = reader.take_list()?;
        let of_shape = |shape: AnyShape| Self::of_shape(shape, up_axis);
        let mesh: Self = match reader.take::<u32>()? {
            TRIANGLES => {
                let (shape, closed_parts) = read_triangles(reader, up_axis)?;
                Self { closed_parts, ..of_shape(AnyShape::Triangles(shape)) }
            }
            HEIGHTFIELD => of_shape(AnyShape::Heightfield(Heightfield::load(reader, up_axis, sample_count)?)),
            ROUND_CAPSULE => {
                let options = MeshOptions { up_axis, ..MeshOptions::default() };
                as_malformed(Self::round_capsule(reader.take()?, reader.take()?, &options))?
            }
            kind => return Err(malformed(format_args!("it is of kind {kind}, which this release does not have"))),
        };
        if areas.len() == 0 { Ok(mesh) } else { as_malformed(mesh.with_areas(areas.to_vec()?)) }
    }
}

fn read_triangles(reader: &mut Reader<'_>, up_axis: UpAxis) -> Result<(TriangleMesh, Option<ClosedParts>)> {
    if reader.version == 1 {
        let shape: TriangleMesh = TriangleMesh::load(reader, up_axis)?;
        return ClosedParts::find(&shape, &shape.arrays()?.0).map(|parts| (shape, parts));
    }
    let parts: Option<ClosedParts> = ClosedParts::load(reader)?;
    let shape: TriangleMesh = TriangleMesh::load(reader, up_axis)?;
    parts.iter().try_for_each(|parts| parts.check(shape.triangle_count()))?;
    Ok((shape, parts))
}
