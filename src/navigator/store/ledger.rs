//! The list of the tiles that navigators have written to a folder under a cap. Only those are ever removed.
//!
//! Its name holds a hash of the folder's path. So in a folder that was copied or installed elsewhere, every tile counts
//! as shipped. Whatever the list loses is kept for the same reason.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use twox_hash::XxHash3_64;

use super::record::Key;

pub(super) struct Ledger(PathBuf);

impl Ledger {
    /// The folder must exist.
    pub fn of(folder: &Path) -> Self {
        let place: PathBuf = folder.canonicalize().unwrap_or_else(|_| folder.into());
        Self(folder.join(format!("{:016x}.ufkeys", XxHash3_64::oneshot(place.as_os_str().as_encoded_bytes()))))
    }

    pub fn add(&self, key: &Key) -> io::Result<()> {
        let mut file: File = File::options().append(true).create(true).open(&self.0)?;
        // A full disk may have cut the last key short.
        let missing: usize = (file.metadata()?.len().wrapping_neg() % size_of::<Key>() as u64) as usize;
        file.write_all(&[&key[..missing], key].concat())
    }

    /// In rising order.
    pub fn keys(&self) -> io::Result<Vec<Key>> {
        let bytes: Vec<u8> = match fs::read(&self.0) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => Vec::new(),
            read => read?,
        };
        let mut keys: Vec<Key> = Vec::new();
        keys.try_reserve_exact(bytes.len() / size_of::<Key>())?;
        keys.extend(bytes.as_chunks().0);
        keys.sort_unstable();
        Ok(keys)
    }

    /// Makes every tile in the folder a shipped one.
    pub fn clear(&self) {
        fs::remove_file(&self.0).ok();
    }

    /// A kill leaves the old list or the new one.
    pub fn replace<'a>(&self, mut keys: impl Iterator<Item = &'a Key>) -> io::Result<()> {
        let next: PathBuf = self.0.with_extension(format!("{}.ufpart", std::process::id()));
        let mut file: BufWriter<File> = BufWriter::new(File::create(&next)?);
        keys.try_for_each(|key| file.write_all(key))?;
        drop(file.into_inner()?);
        fs::rename(next, &self.0)
    }
}
