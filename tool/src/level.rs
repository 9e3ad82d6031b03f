//! Reads a level from disk, and reports what it holds.

use std::path::{Path, PathBuf};

use serde::Serialize;
use underfoot::WorldOptions;
use underfoot_level::{Error, Guess, Level, Object, ReadOptions, counted, point};

use crate::failure::{Cause, Failure, Result};
use crate::{files, progress};

/// The limit of an OBJ file and of a .glb. Only a saved mesh can be larger.
const MAX_BYTES: u64 = 1 << 32;

/// The file that a command reads.
pub struct Source {
    pub path: PathBuf,
    pub options: ReadOptions,
    /// The length of its unit in metres, if the command line says.
    pub unit: Option<f32>,
}

#[derive(Serialize)]
pub struct LevelReport {
    objects: usize,
    meshes: usize,
    /// Each object counts its mesh's again.
    triangles: usize,
    bounds: [[f32; 3]; 2],
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::new(if matches!(error, Error::Setting(_)) { Cause::Usage } else { Cause::File }, error)
    }
}

impl Source {
    fn read(&self, name: &str) -> Result<Vec<Object>> {
        let path: &Path = &self.path;
        let is_saved: bool = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("ufmesh"));
        let bytes: Vec<u8> = files::read_whole(path, if is_saved { u64::MAX } else { MAX_BYTES })?;
        let sibling = |relative: &str, limit: u64| files::read(&path.parent().unwrap_or(path).join(relative), limit);
        Ok(underfoot_level::read(name, &bytes, &sibling, &self.options)?)
    }

    pub fn load(&self, options: WorldOptions) -> Result<Level> {
        let name: String = self.path.display().to_string();
        progress::show("Reading", None, |_| {
            Ok(Level::new(self.read(&name)?, options).map_err(|error| error.in_file(&name))?)
        })
    }

    /// Warns of an axis or a unit that looks wrong, and gives those warnings. To spell a default out is to stand by it.
    pub fn doubts(&self, level: &Level) -> Vec<String> {
        let Guess { up, unit } = underfoot_level::guess(level);
        let up = up.filter(|_| self.options.up != Some(Default::default()));
        let hints: Vec<String> = Guess { up, unit: unit.filter(|_| self.unit != Some(1.0)) }.hints();
        hints.iter().for_each(|hint| log::warn!("{hint}"));
        hints
    }
}

impl LevelReport {
    pub fn new(level: &Level) -> Self {
        Self {
            objects: level.objects.len(),
            meshes: level.meshes().len(),
            triangles: level.objects.iter().map(|object| object.mesh.triangles().len()).sum(),
            bounds: level.bounds(),
        }
    }

    pub fn line(&self) -> String {
        let (objects, triangles) = (counted(self.objects, "object"), counted(self.triangles, "triangle"));
        let [low, high] = self.bounds.map(point);
        format!("Level: {objects}, {}, {triangles}, from {low} to {high}", counted(self.meshes, "mesh"))
    }
}
