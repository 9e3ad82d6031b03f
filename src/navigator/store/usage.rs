//! The file in which a folder counts the bytes of its ledger's tiles. Its lock lets one process count at a time, and the
//! system frees that lock when a process dies.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

const NAME: &str = "usage.ufcount";
/// A process that holds the lock for longer is likely stopped in a debugger.
const PATIENCE: Duration = Duration::from_secs(5);
const POLLING_INTERVAL: Duration = Duration::from_micros(200);

/// Locked for as long as it lives.
pub(super) struct Usage(File);

impl Usage {
    /// Makes the folder if it is missing. Once it has timed out, it does not wait again until it has had the lock.
    pub fn lock(folder: &Path, has_timed_out: &mut bool) -> io::Result<Self> {
        let open = || File::options().read(true).write(true).create(true).truncate(false).open(folder.join(NAME));
        let file: File = match open() {
            Err(cause) if cause.kind() == ErrorKind::NotFound => fs::create_dir_all(folder).and_then(|()| open())?,
            opened => opened?,
        };
        let start: Instant = Instant::now();
        // A file system with no locks gives another error. Two writers may then miss each other's counts, and
        // the folder may pass its cap until it is next counted.
        while let Err(TryLockError::WouldBlock) = file.try_lock() {
            *has_timed_out |= start.elapsed() > PATIENCE;
            if *has_timed_out {
                return Err(io::Error::other("another process keeps the store locked"));
            }
            thread::sleep(POLLING_INTERVAL);
        }
        *has_timed_out = false;
        Ok(Self(file))
    }

    /// `None` if the file is new or damaged.
    pub fn read(&mut self) -> Option<u64> {
        let mut words: [[u8; 8]; 2] = [[0; 8]; 2];
        self.0.read_exact(words.as_flattened_mut()).ok()?;
        let [bytes, complement] = words.map(u64::from_le_bytes);
        (bytes == !complement).then_some(bytes)
    }

    pub fn write(&mut self, bytes: u64) -> io::Result<()> {
        self.0.rewind()?;
        self.0.write_all([bytes, !bytes].map(u64::to_le_bytes).as_flattened())
    }
}

impl Drop for Usage {
    /// Closing the file would not free the lock while a forked child has it open too.
    fn drop(&mut self) {
        self.0.unlock().ok();
    }
}
