//! `underfoot save`: writes all of a file's triangles as one saved mesh.

use std::error::Error;
use std::path::PathBuf;

use serde::Serialize;
use underfoot::{AREA_OF_OBJECT, Mesh, Transform};
use underfoot_level::{Level, mesh_options};

use crate::failure::{Failure, Result};
use crate::level::{LevelReport, Source};
use crate::report::Report;
use crate::{files, progress, text};

/// The library's limit. Instances can pass it many times over, so it is checked before they are copied.
const MAX_TRIANGLES: usize = 1 << 27;

pub struct Task {
    pub source: Source,
    pub output: Option<PathBuf>,
}

#[derive(Serialize)]
pub struct SaveReport {
    level: LevelReport,
    output: String,
    bytes: usize,
}

fn saved(level: &Level) -> std::result::Result<Vec<u8>, Box<dyn Error>> {
    if let [only] = level.objects.as_slice()
        && only.transform == Transform::IDENTITY
    {
        return Ok(only.mesh.save()?);
    }
    let count: u64 = level.objects.iter().map(|object| object.mesh.triangles().len() as u64).sum();
    if count > MAX_TRIANGLES as u64 {
        return Err(format!("its {count} triangles are past the limit of {MAX_TRIANGLES} in one mesh").into());
    }
    let (mut positions, mut triangles) = (Vec::new(), Vec::new());
    positions.try_reserve_exact(level.objects.iter().map(|object| object.mesh.positions().len()).sum())?;
    triangles.try_reserve_exact(count as usize)?;
    let mut areas: Vec<u8> = Vec::new();
    for object in &level.objects {
        if let Some(own) = object.mesh.areas() {
            areas.resize(triangles.len(), AREA_OF_OBJECT);
            areas.extend(own);
        }
        let first = positions.len() as u32;
        triangles.extend(object.placed_triangles().map(|corners| corners.map(|corner| first + corner)));
        positions.extend(object.placed(object.mesh.positions()));
    }
    let mesh = Mesh::new(positions, triangles, &mesh_options(level.options.up_axis))?;
    if areas.is_empty() {
        return Ok(mesh.save()?);
    }
    areas.resize(count as usize, AREA_OF_OBJECT);
    Ok(mesh.with_areas(areas)?.save()?)
}

pub fn run(Task { source, output }: &Task) -> Result<SaveReport> {
    let output: PathBuf = output.clone().unwrap_or_else(|| source.path.with_extension("ufmesh"));
    files::check_output(&output, &source.path)?;
    let level = source.load(Default::default())?;
    let bytes = progress::show("Saving", None, |_| saved(&level)).map_err(|why| Failure::in_file(&source.path, why))?;
    files::write(&output, &bytes)?;
    Ok(SaveReport { level: LevelReport::new(&level), output: output.display().to_string(), bytes: bytes.len() })
}

impl Report for SaveReport {
    fn lines(&self) -> Vec<String> {
        vec![self.level.line(), format!("Saved: {}, {}", self.output, text::bytes(self.bytes as u64))]
    }
}
