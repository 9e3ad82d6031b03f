//! Writes triangles as an OBJ file in Recast space, which is what RecastDemo and Blender's importer both expect.

use std::fmt;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use super::RecastPoint;
use crate::error::{Error, ErrorKind, Result};
use crate::util::shown_path::ShownPath;

pub(crate) struct ObjDump {
    file: BufWriter<File>,
    vertex_count: u64,
}

impl ObjDump {
    /// Makes or replaces a file, and lets `fill` add its objects.
    pub fn write(path: &Path, title: &str, fill: impl FnOnce(&mut Self) -> io::Result<()>) -> Result<()> {
        let written = File::create(path).and_then(|file| {
            let mut dump = Self { file: BufWriter::new(file), vertex_count: 0 };
            writeln!(dump.file, "# Underfoot: {title}, in Recast space. A material's name gives its faces' area.")?;
            fill(&mut dump)?;
            dump.file.flush()
        });
        written.map_err(|cause| Error::new(ErrorKind::Io, format!("{}: cannot be written: {cause}", ShownPath(path))))
    }

    /// Each triangle is three indices into `vertices`, and an area.
    pub fn add(
        &mut self,
        name: fmt::Arguments<'_>,
        vertices: impl IntoIterator<Item = RecastPoint>,
        triangles: impl IntoIterator<Item = ([u32; 3], u8)>,
    ) -> io::Result<()> {
        writeln!(self.file, "o {name}")?;
        let first = self.vertex_count + 1;
        for RecastPoint([x, y, z]) in vertices {
            writeln!(self.file, "v {x} {y} {z}")?;
            self.vertex_count += 1;
        }
        let mut material = None;
        for (corners, area) in triangles {
            if material.replace(area) != Some(area) {
                writeln!(self.file, "usemtl area_{area}")?;
            }
            let [a, b, c] = corners.map(|corner| first + u64::from(corner));
            writeln!(self.file, "f {a} {b} {c}")?;
        }
        Ok(())
    }
}
