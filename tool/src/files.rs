//! Reading and writing whole files.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use crate::failure::{Cause, Failure, Result};

/// Reads at most `limit` bytes. A pipe or a device is refused before it is opened, since it may never end.
pub fn read(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let (mut bytes, size) = (Vec::new(), metadata.len().min(limit));
    bytes.try_reserve_exact(size.try_into().unwrap_or(usize::MAX))?;
    File::open(path)?.take(size).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Refuses a file of more than `limit` bytes before it reads any.
pub fn read_whole(path: &Path, limit: u64) -> Result<Vec<u8>> {
    match fs::metadata(path).map(|metadata| metadata.len()) {
        Ok(size) if size > limit => {
            Err(Failure::in_file(path, format_args!("it has {size} bytes, and the limit is {limit}")))
        }
        _ => read(path, limit).map_err(|cause| Failure::in_file(path, cause)),
    }
}

/// Refuses an output before the long work starts, if it has no folder or would replace the input.
pub fn check_output(output: &Path, input: &Path) -> Result<()> {
    if fs::canonicalize(output).is_ok_and(|output| fs::canonicalize(input).is_ok_and(|input| input == output)) {
        let message = format!("{} is the input, and is not overwritten: name another output", output.display());
        return Err(Failure::new(Cause::Usage, message));
    }
    match output.parent() {
        Some(folder) if folder != Path::new("") && !folder.is_dir() => {
            Err(Failure::in_file(output, "its folder does not exist"))
        }
        _ => Ok(()),
    }
}

pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    fs::write(path, bytes).map_err(|cause| Failure::in_file(path, cause))
}
