//! The built-in store: a folder with a file for each tile.
//!
//! A tile is written under another name and then renamed, so readers need no lock and a kill leaves no half of one.
//! Nothing is flushed to the disk: what a power cut damages fails its checksum, and is baked again.

use std::fs::{self, DirEntry, File, Metadata};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Once, PoisonError};
use std::time::{Duration, SystemTime};

use super::interface::TileStore;
use super::ledger::Ledger;
use super::record::{Key, buffer_for};
use super::usage::Usage;
use crate::util::mutex::Mutex;

const EXTENSION: &str = ".uftile";
/// The extension of a tile that is being written.
const INCOMING: &str = "ufpart";
/// The cap of a folder that is filled to be shipped.
pub(super) const NO_CAP: u64 = u64::MAX;
/// A file counts as whole blocks of this size, as it does on most disks.
const BLOCK_BYTES: u64 = 4096;
/// A file's time says when it was last used, to within this.
const TIME_STEP: Duration = Duration::from_secs(600);

pub(super) struct Folder {
    path: PathBuf,
    /// `None` if it is read-only.
    max_bytes: Option<u64>,
    /// Threads queue here, so that only processes poll for the file's lock. It holds whether that last timed out.
    writing: Mutex<bool>,
    ledger_cleared: Once,
}

fn size_on_disk(size: u64) -> u64 {
    size.div_ceil(BLOCK_BYTES).saturating_mul(BLOCK_BYTES)
}

/// A time in the future counts as old too, unless two machines' clocks can explain it.
fn is_old(metadata: &Metadata) -> bool {
    metadata.modified().map_or(true, |time| time.elapsed().unwrap_or_else(|ahead| ahead.duration()) > TIME_STEP)
}

fn name_of(key: &Key) -> String {
    format!("{:032x}{EXTENSION}", u128::from_be_bytes(*key))
}

/// `None` for any file that is not ours.
fn key_of(entry: &DirEntry) -> Option<Key> {
    let name: String = entry.file_name().into_string().ok()?;
    let key: Key = u128::from_str_radix(name.strip_suffix(EXTENSION)?, 16).ok()?.to_be_bytes();
    (name_of(&key) == name).then_some(key)
}

/// Names the path after the cause. Its control characters are escaped.
fn at(path: &Path, cause: io::Error) -> io::Error {
    io::Error::other(format!("{cause}, at {path:?}"))
}

impl Folder {
    /// Touches no file.
    pub fn new(path: PathBuf, max_bytes: Option<u64>) -> Self {
        Self { path, max_bytes, writing: Mutex::new(false), ledger_cleared: Once::new() }
    }

    pub fn keys(&self) -> io::Result<Vec<Key>> {
        let list = || -> io::Result<Vec<Key>> {
            fs::read_dir(&self.path)?.filter_map(|entry| entry.map(|entry| key_of(&entry)).transpose()).collect()
        };
        list().map_err(|cause| at(&self.path, cause))
    }

    pub fn create(&self) -> io::Result<()> {
        fs::create_dir_all(&self.path).map_err(|cause| at(&self.path, cause))
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let mut file: File = File::open(path)?;
        let metadata: Metadata = file.metadata()?;
        let mut bytes: Vec<u8> = buffer_for(metadata.len())?;
        file.read_exact(&mut bytes)?;
        if self.max_bytes.is_some() && is_old(&metadata) {
            // If this fails, the tile only goes sooner than it might.
            File::options().write(true).open(path).and_then(|file| file.set_modified(SystemTime::now())).ok();
        }
        Ok(bytes)
    }

    fn write(&self, key: &Key, bytes: &[u8], max_bytes: u64) -> io::Result<()> {
        if max_bytes == NO_CAP {
            fs::create_dir_all(&self.path)?;
            return self.put_in_place(key, bytes);
        }
        let size: u64 = size_on_disk(bytes.len() as u64);
        let room: u64 =
            max_bytes.checked_sub(size).ok_or_else(|| io::Error::other("a tile is past store_max_bytes"))?;
        let mut has_timed_out = self.writing.lock().unwrap_or_else(PoisonError::into_inner);
        let mut usage: Usage = Usage::lock(&self.path, &mut has_timed_out)?;
        let ledger: Ledger = Ledger::of(&self.path);
        let used: u64 = match usage.read() {
            Some(used) if used <= room => used,
            // An eighth goes at a time, as each time costs a look at every file.
            _ => self.make_room(&ledger, room, room.saturating_sub(max_bytes / 8))?,
        };
        // The count and the ledger come first, so a kill or a failure can only leave them with too much, which the next
        // look corrects.
        usage.write(used + size)?;
        ledger.add(key)?;
        self.put_in_place(key, bytes)
    }

    /// Each writer has a file of its own, so none needs a lock.
    fn put_in_place(&self, key: &Key, bytes: &[u8]) -> io::Result<()> {
        let path: PathBuf = self.path.join(name_of(key));
        let incoming = |attempt: u32| path.with_extension(format!("{attempt}.{INCOMING}"));
        let mut attempt: u32 = 0;
        let mut file: File = loop {
            match File::create_new(incoming(attempt)) {
                Err(cause) if cause.kind() == ErrorKind::AlreadyExists => attempt += 1,
                created => break created?,
            }
        };
        let written: io::Result<()> = file.write_all(bytes);
        drop(file);
        written
            .and_then(|()| fs::rename(incoming(attempt), &path))
            .inspect_err(|_| _ = fs::remove_file(incoming(attempt)))
    }

    /// Counts the bytes of the ledger's tiles. If they are over `most`, removes the least recently used until they are
    /// within `goal`. Gives what is left.
    fn make_room(&self, ledger: &Ledger, most: u64, goal: u64) -> io::Result<u64> {
        let (listed, mut tiles) = (ledger.keys()?, Vec::<(SystemTime, Key, u64)>::new());
        for entry in fs::read_dir(&self.path)? {
            let entry: DirEntry = entry?;
            let Ok(metadata) = entry.metadata() else { continue };
            if let Some(key) = key_of(&entry).filter(|key| listed.binary_search(key).is_ok()) {
                tiles.try_reserve(1)?;
                tiles.push((metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH), key, size_on_disk(metadata.len())));
            } else if entry.path().extension().is_some_and(|extension| extension == INCOMING) && is_old(&metadata) {
                // Its writer was killed.
                fs::remove_file(entry.path()).ok();
            }
        }
        tiles.sort_unstable();
        let mut used: u64 = tiles.iter().fold(0, |sum, &(.., size)| sum.saturating_add(size));
        let goal: u64 = if used > most { goal } else { most };
        tiles.retain(|(_, key, size)| {
            let is_gone: bool = used > goal && fs::remove_file(self.path.join(name_of(key))).is_ok();
            used = used.saturating_sub(if is_gone { *size } else { 0 });
            !is_gone
        });
        ledger.replace(tiles.iter().map(|(_, key, _)| key))?;
        if used <= most { Ok(used) } else { Err(io::Error::other("old tiles cannot be removed to make room")) }
    }
}

impl TileStore for Folder {
    fn get(&self, key: &Key) -> io::Result<Option<Vec<u8>>> {
        if self.max_bytes == Some(NO_CAP) {
            // A tile that is already here is not written again, yet is to be shipped like the rest.
            self.ledger_cleared.call_once(|| Ledger::of(&self.path).clear());
        }
        let path: PathBuf = self.path.join(name_of(key));
        match self.read(&path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
            outcome => outcome.map(Some).map_err(|cause| at(&path, cause)),
        }
    }

    fn put(&self, key: &Key, bytes: &[u8]) -> io::Result<()> {
        let max_bytes: u64 = self.max_bytes.ok_or(ErrorKind::Unsupported)?;
        self.write(key, bytes, max_bytes).map_err(|cause| at(&self.path, cause))
    }
}
