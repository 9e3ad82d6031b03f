//! Copies one built-in store's tiles into another.

use std::io;
use std::path::Path;

use super::check_has_folders;
use super::folder::{Folder, NO_CAP};
use super::interface::TileStore;
use super::record::{self, Key};
use crate::error::{Error, ErrorKind, Result};
use crate::log;

/// Copies the tiles of the store in the folder `from` that the one in `into` lacks, and gives how many those were.
///
/// `into` is made if it is missing, and no cap ever removes these tiles from it. Both may be in use meanwhile. A tile that is damaged
/// or cannot be read is left out, with a warning.
pub fn merge_tile_stores(into: impl AsRef<Path>, from: impl AsRef<Path>) -> Result<u64> {
    check_has_folders("into")?;
    let (into, from) = (into.as_ref(), from.as_ref());
    if let Some((_, name)) = [(into, "into"), (from, "from")].iter().find(|(path, _)| path.as_os_str().is_empty()) {
        return Err(Error::invalid("is empty").about(name));
    }
    merge(&Folder::new(into.into(), Some(NO_CAP)), &Folder::new(from.into(), None))
        .map_err(|cause| Error::new(ErrorKind::Io, format!("the tile stores cannot be merged: {cause}")))
}

fn merge(into: &Folder, from: &Folder) -> io::Result<u64> {
    let (keys, mut copied, mut left_out): (Vec<Key>, u64, Vec<io::Error>) = (from.keys()?, 0, Vec::new());
    into.create()?;
    for key in keys.iter().filter(|key| !matches!(sound_tile(into, key), Ok(Some(_)))) {
        match sound_tile(from, key) {
            Ok(Some(bytes)) => copied += into.put(key, &bytes).map(|()| 1)?,
            // Another process has removed it since the folder was listed.
            Ok(None) => {}
            Err(cause) => left_out.push(cause),
        }
    }
    if let Some(first) = left_out.first() {
        let count: usize = left_out.len();
        log::emit(log::Level::Warning, format_args!("a merge left out {count} of the tiles. The first cause: {first}"));
    }
    Ok(copied)
}

fn sound_tile(folder: &Folder, key: &Key) -> io::Result<Option<Vec<u8>>> {
    let checked = |bytes: Vec<u8>| record::decode(key, &bytes).map(|_| bytes).map_err(io::Error::other);
    folder.get(key)?.map(checked).transpose()
}
