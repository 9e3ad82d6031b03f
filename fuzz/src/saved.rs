//! Gets mutated bytes past the checksum, so that they reach the checks behind it.

use twox_hash::XxHash3_64;
use underfoot::{ErrorKind, Result};

/// The bytes with their true size and checksum, where docs/formats.md puts those.
pub fn resealed(bytes: &[u8]) -> Vec<u8> {
    let mut bytes: Vec<u8> = bytes.to_vec();
    let size: usize = bytes.len();
    if size >= 32 {
        bytes[16..24].copy_from_slice(&(size as u64).to_le_bytes());
        let checksum: u64 = XxHash3_64::oneshot(&bytes[..size - 8]);
        bytes[size - 8..].copy_from_slice(&checksum.to_le_bytes());
    }
    bytes
}

/// A loader may refuse bytes only as malformed.
#[track_caller]
pub fn loaded<T>(result: Result<T>) -> Option<T> {
    result.inspect_err(|error| assert_eq!(error.kind(), ErrorKind::Parse, "{error}")).ok()
}
