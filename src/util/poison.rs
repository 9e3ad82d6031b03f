//! A lock is poisoned if a panic left its data half changed.

use std::sync::LockResult;

use crate::error::{Error, ErrorKind, Result};

pub(crate) fn intact<T>(locked: LockResult<T>) -> Result<T> {
    locked.map_err(|_| Error::new(ErrorKind::Internal, "the navigator is unusable after an earlier internal error"))
}
