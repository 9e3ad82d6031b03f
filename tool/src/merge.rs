//! `underfoot merge`: copies the tiles of some stores into one.

use std::path::PathBuf;

use serde::Serialize;
use underfoot_level::counted;

use crate::failure::{Failure, Result};
use crate::progress;
use crate::report::Report;

pub struct Task {
    pub sources: Vec<PathBuf>,
    pub store: PathBuf,
}

#[derive(Serialize)]
pub struct MergeReport {
    written: u64,
}

pub fn run(Task { sources, store }: &Task) -> Result<MergeReport> {
    // A share that is missing must not leave a store that looks whole.
    if let Some(missing) = sources.iter().find(|source| !source.is_dir()) {
        return Err(Failure::in_file(missing, "there is no such folder"));
    }
    let merge = |source| underfoot::merge_tile_stores(store, source).map_err(|cause| Failure::in_file(store, cause));
    Ok(MergeReport { written: progress::show("Merging", None, |_| sources.iter().map(merge).sum::<Result<u64>>())? })
}

impl Report for MergeReport {
    fn lines(&self) -> Vec<String> {
        vec![format!("Store: {} written", counted(self.written, "tile"))]
    }
}
